from kbtray.cli import main

main()
