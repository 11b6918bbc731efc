"""A language model as the teacher, on any server that has OpenAI's chat API. It needs `pip install openai`.

    python language_model.py shop.ttl Novel --address http://localhost:8080/v1 --model my-model --out novels

Each question sends the server one individual's card, with its name and facts. There is no default address.
"""

import argparse
import os
import re

from openai import OpenAI

import ostend

INSTRUCTIONS = "Answer the question from the facts below it and from what you know. Say only yes, no or unsure."


class LanguageModel:
    labeller = "model"  # Its answers are then recorded as model-labelled.

    def __init__(self, address: str, model: str, key: str = "none") -> None:
        # Given no address or key, the client would fall back on OpenAI's server, or on the user's key for that.
        if not address or not key:
            raise ostend.InputError("give the address of the model's server, and a key that is not empty")
        self.name = model
        self._client = OpenAI(base_url=address, api_key=key, timeout=120)

    def __call__(self, question: ostend.Question) -> bool | None:
        reply = self._client.chat.completions.create(
            model=self.name,
            messages=[{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question.text}],
            temperature=0,
        )
        verdict = re.match(r"\W*(yes|no)\b", reply.choices[0].message.content or "", re.IGNORECASE)
        return verdict[1].lower() == "yes" if verdict else None


def main() -> None:
    parser = argparse.ArgumentParser(description="Let a language model teach a class.")
    parser.add_argument("ontology")
    parser.add_argument("name", help="what the class is called")
    parser.add_argument("--address", required=True, help="the server's base URL; its key is read from MODEL_KEY")
    parser.add_argument("--model", required=True)
    parser.add_argument("--ask", type=int, default=300, help="take at most this many labels (300)")
    parser.add_argument("--out", required=True, help="where the answers are kept, so that none is paid for twice")
    given = parser.parse_args()
    try:
        judge = LanguageModel(given.address, given.model, os.environ.get("MODEL_KEY", "none"))
        result = ostend.teach(judge, given.ontology, given.name, max_labels=given.ask, out=given.out)
    except ostend.OstendError as error:
        parser.exit(1, f"Error: {error}\n")
    print(f"{result.status}: {result.definition} ({', '.join(each.text for each in result.judges)})")


if __name__ == "__main__":
    main()
