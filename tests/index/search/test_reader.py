def test_a_read_that_meets_a_merge_is_repeated_and_is_no_fault(index, caplog):
    index.put(a="tea")
    faults = [NameError("a segment that has just been removed")]

    def question(snapshot):
        if faults:
            raise faults.pop()
        return len(snapshot.segments)

    assert index.searcher.read(question) == 1
    assert caplog.text == ""
