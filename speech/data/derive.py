#!/usr/bin/env python3
"""Turn the CMU Pronouncing Dictionary into the British phonemes that the voices were trained on.

    derive.py cmudict.dict > pronunciations.txt

The input is at https://github.com/cmusphinx/cmudict; its licence is in LICENSE-CMUDICT.
The output has one `word phonemes` line for each word, in byte order.
"""

import re
import sys


def table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


SOUNDS = table("""
    AA ɑː  AE a  AH ʌ  AO ɔː  AW aʊ  AY aɪ  EH ɛ  ER ɜː  EY eɪ  IH ɪ  IY iː  OW əʊ  OY ɔɪ  UH ʊ
    UW uː  CH tʃ  DH ð  G ɡ  HH h  JH dʒ  NG ŋ  R ɹ  SH ʃ  TH θ  Y j  ZH ʒ""")
UNSTRESSED = table("AH ə  ER ə  IY ɪ")
BEFORE_FINAL_R = table("EH eə  IH iə  IY iə  UH ʊə  AY aɪə  AW aʊə")
STRESS = {"1": "ˈ", "2": "ˌ"}

# Small words lose their stress in a sentence, and the rest would come out wrong by rule.
EXCEPTIONS = table("""
    a ɐ  an ɐn  and and  are ɑː  as az  at at  be biː  been bˌiːn  but bˌʌt  by baɪ  can kan
    could kʊd  for fɔː  from fɹɒm  had had  has haz  have hav  he hiː  her hɜː  his hɪz  i aɪ
    i'd aɪd  i'll aɪl  i'm aɪm  i've aɪv  if ɪf  in ɪn  is ɪz  it ɪt  it's ɪts  its ɪts  me mˌiː
    my maɪ  of ɒv  on ˌɒn  or ɔː  our aʊə  she ʃiː  than ðɐn  that ðat  that's ðats  the ðə
    their ðeə  them ðˌɛm  they ðeɪ  this ðɪs  to tə  us ˌʌs  was wɒz  we wiː  we'll wiːl
    we're wiə  were wɜː  will wɪl  with wɪð  would wʊd  you juː  you're jɔː  your jɔː
    monday mˈʌndeɪ  tuesday tjˈuːzdeɪ  wednesday wˈɛnzdeɪ  thursday θˈɜːzdeɪ  friday fɹˈaɪdeɪ
    saturday sˈatədˌeɪ  sunday sˈʌndeɪ  january dʒˈanjuːəɹi  february fˈɛbɹuːəɹi  august ˈɔːɡəst
    zero zˈiəɹəʊ  one wˈɒn  eleven ɪlˈɛvən  thirteen θˈɜːtiːn  fourteen fˈɔːtiːn
    fifteen fˈɪftiːn  sixteen sˈɪkstiːn  seventeen sˈɛvəntˌiːn  eighteen ˈeɪtiːn
    nineteen nˈaɪntiːn  thirty θˈɜːdi  hundred hˈʌndɹɪd  what wˈɒt  what's wˈɒts  read ɹˈiːd
    use jˈuːz  close klˈəʊz  record ɹˈɛkɔːd  minute mˈɪnɪt  minutes mˈɪnɪts  new njˈuː
    ask ˈask  asked ˈaskt  can't kˈɑːnt  ok ˌəʊkˈeɪ  okay ˌəʊkˈeɪ  wifi wˈaɪfaɪ  twilio twˈɪlɪəʊ
    copilot kˈəʊpaɪlət  voicemail vˈɔɪsmeɪl  mr mˈɪstə  mrs mˈɪsɪz  dr dˈɒktə  vs vˈɜːsəs
    euros jˈʊəɹəʊz  etc ɛtsˈɛtɹə""")


def is_vowel(phone: str) -> bool:
    return phone[-1:].isdigit()


def has_short_o(word: str, name: str, before: str, after: str, then: str) -> bool:
    """American English merged the vowel of `lot` with those of `father` and `law`."""
    if after == "R":
        return is_vowel(then) and "orr" in word
    if name == "AO":
        return "o" in word and not re.search("ough|a[luw]", word)
    return "o" in word or before == "W"


def british(word: str, phones: list[str]) -> str:
    sounds = []
    padded = ["", *phones, "", ""]
    for before, phone, after, then in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        name, stress = phone.rstrip("012"), phone[-1]
        if name == "R" and not is_vowel(after):
            continue
        sound = SOUNDS.get(name, name.lower())
        if name == "IY" and not after and stress != "1" and not word.endswith("ee"):
            sound, stress = "i", "0"
        elif name in ("AA", "AO") and after and has_short_o(word, name, before, after, then):
            sound = "ɒ"
        elif after == "R" and not is_vowel(then):
            sound = BEFORE_FINAL_R.get(name, sound)
        elif phone == "AH0" and not before:
            sound = "ɐ"
        elif phone == "AH0" and not then and re.search("(e[dst]|i[cdst]|ice|age)$", word):
            sound = "ɪ"
        elif stress == "0":
            sound = UNSTRESSED.get(name, sound)
        linking_r = "ɹ" if name == "ER" and is_vowel(after) else ""
        sounds.append(STRESS.get(stress, "") + sound + linking_r)
    return "".join(sounds)


def main() -> None:
    words = {}
    with open(sys.argv[1], encoding="utf-8") as source:
        for line in source:
            word, *phones = line.partition("#")[0].split()
            if re.fullmatch("[a-z]+('[a-z]+)?", word):
                words[word] = british(word, phones)
    # The synthesiser adds a regular final s itself.
    for word, sounds in list(words.items()):
        stem = words.get(re.sub("'?s$", "", word), sounds)
        ending = "ɪz" if stem[-1] in "szʃʒ" else "s" if stem[-1] in "ptkfθ" else "z"
        if sounds == stem + ending:
            del words[word]
    lines = (f"{word} {sounds}\n" for word, sounds in sorted((words | EXCEPTIONS).items()))
    sys.stdout.buffer.write("".join(lines).encode())


if __name__ == "__main__":
    main()
