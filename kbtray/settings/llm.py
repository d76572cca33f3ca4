from kbtray.settings.section import Section


class Llm(Section, frozen=True):
    base_url: str = ""
    model: str = ""
    vision_model: str = ""
    image_prompt: str = ""
