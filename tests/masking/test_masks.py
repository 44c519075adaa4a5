"""What counts as a credential or a contact, and what stays readable."""

import json
import uuid

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_secrets import MadeUp

import dialexp
from dialexp.masking.contacts import without_contacts
from dialexp.masking.secrets import HINT, Masker, hashed, masked
from dialexp.model.columns import matching

SURROUNDINGS = ["{}", "Order 17 was paid: {}.", "({}), then", "'{}'", "first\n{}\nlast", "失败：{}。", "<b>{}</b>"]
NAMED = [
    "my password is {}",
    "The password for amy is {}, thanks",
    "change my password to {}",
    "Password: {}",
    "DB_PASSWORD={} ./run",
    "export OPENAI_KEY='{}'",
    "mysql --password {} shop",
    "curl -s -u amy:{} https://shop.example",
    "https://shop.example/find?key={}&page=2",
    "Server=db;Pwd={};Database=shop",
    "{{'api_key': '{}', 'page': 2}}",
    '{{"headers": {{"X-Api-Key": "{}"}}, "cut',
    r'"{{\"accessToken\": \"{}\"}}"',
    '{{"headers": [{{"name": "Authorization", "value": "{}"}}]}}',
    '{{"api_keys": ["{}"]}}',
    "Incorrect API key provided: {}. See the docs",
    "Invalid token {}",
    "<password>{}</password>",
    "login(user, password='{}')",
    "我的密码是{}",
    "My password is now {}",
    "the password has been set to “{}”",
    "Password:\n{}",
    "{} is my password",
    "pw: {}",
    "mysql -u root -p{} shop",
    "root:{}@tcp(db:3306)/shop",
    "API key {} is invalid",
    "SECRET_KEY_BASE={}",
    "api_key=SecretStr('{}')",
    "next=%2Ffind%3Fapi_key%3D{}",
    '{{"password": {{"old": "{}"}}}}',
    '{{"selector": "#password", "text": "{}"}}',
    '[["x-api-key", "{}"]]',
]
LOOSELY_NAMED = [
    '{{"openai_key": "{}"}}',
    "stripeKey: {}",
    "api_key_v2={}",
    '{{"tokens": {{"access": "{}"}}}}',
    "token expired: {}",
    "Authorization: SSWS {}",
    "[(b'x-api-key', b'{}')]",
    "Cookie: theme=dark; sessionid={}",
    "https://{}@git.example/repo",
    "https://files.example/a?X-Amz-Signature={}&b=1",
]
ORDINARY = [
    f"request {uuid.UUID(int=3**80)} failed",
    "commit 3f2a9c07be41d5e6f7a8b9c0d1e2f3a4b5c6d7e8",
    "call_Ab3dEf6hIj9kLm2nOp5qRs8t chatcmpl-9xYzAb3dEf6hIj9kLm2nOp5qRs8tU",
    "order #W2378156, item 1008292230, paid by credit_card_9513926",
    "order number 4111111111111111",
    "a score of 0.4111111111111111 at 1772625600123456789",
    '{"input_tokens": 1200, "token": "the", "time_to_first_token": "1234.5678ms", "has_password": true}',
    "Invalid password: please try again. Your password is incorrect.",
    "I will send the password to amy_li_1234",
    'token = get_token(); password = os.environ["PASSWORD"]; api_key=${API_KEY}',
    "PWD=/home/amy2/work sk-learn-experiment-2024 risk_assessment_v2_final3x",
    "It needs prior authorization [Benefits_2024.pdf#page=63], or the secret Report_2024.pdf",
    "The password reset ticket is INC0012345; prior authorization PA2024001234; Settings > Password>Reset",
    '{"reset_password": "completed", "error": {"password": "too short"}, "orders": [4111111111111111]}',
    '{"cache_key": "3f2a9c07be41d5e6f7a8b9c0", "next_page_token": "Ab3dEf6hIj9k"}',
    '{"token_id": "3f2a9c07be41d5e6f7a8b9c0"}',
    "find / -name mysql -print",
    "Basic Economy-class tickets; https://shop.example:8080/amy@example.com",
]


def is_hinted(text):
    return matching(pd.Series([text]), HINT).all()


@pytest.mark.parametrize("kind", MadeUp.KINDS)
@given(seed=st.integers(0, 999), around=st.sampled_from(SURROUNDINGS), layers=st.integers(0, 2))
def test_a_credential_is_masked_in_any_surroundings(kind, seed, around, layers):
    logged, secret = getattr(MadeUp(seed), kind)()
    text = around.format(logged)
    for _ in range(layers):
        text = json.dumps({"said": text})
    assert is_hinted(text)
    assert secret not in (shown := masked(text))
    assert masked(shown) == shown
    assert not layers or json.loads(shown)


@pytest.mark.parametrize("form", NAMED)
def test_a_value_is_masked_after_a_secrets_name(form):
    secret = MadeUp(form).letters(13)
    assert is_hinted(form.format(secret))
    assert masked(form.format(secret)) == form.format("REDACTED_1")


@pytest.mark.parametrize("form", LOOSELY_NAMED)
def test_a_long_random_value_is_masked_after_a_loose_name(form):
    secret = MadeUp(form).letters(32, "0123456789abcdef")
    assert is_hinted(form.format(secret))
    assert masked(form.format(secret)) == form.format(hashed(secret))


def test_a_one_word_answer_to_a_question_for_a_secret_is_masked():
    asked = ["Hello", "And the CVV?", "What is your password, please?", "How many?", "What is your password?", "Bye"]
    said = ["hi", "ok", "739", password := MadeUp(0).letters(9), "739", "Sorry?"]
    dialogues = pd.DataFrame({"id": range(4), "system": [0, 0, 1, 1], "success": [0, 1, 0, 1]})
    turns = pd.DataFrame({"dialogue": 0, "text": said, "system_text": asked})
    shown = dialexp.make_corpus(dialogues, turns).turns["text"].tolist()
    assert (shown, password in shown) == (["hi", "ok", "REDACTED_1", "REDACTED_2", "739", "Sorry?"], False)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert masked(text) == text


def test_a_long_credential_has_its_own_placeholder_in_every_run_and_a_short_one_tells_nothing():
    one, other = (MadeUp(seed).key()[0] for seed in (1, 2))
    assert masked(f"{other} {one}").split() == [masked(other), masked(one)]
    assert masked(one) != masked(other)
    assert masked(MadeUp(1).card()[0]) == masked(MadeUp(2).card()[0]) == "REDACTED_1"


def test_a_card_is_masked_however_it_is_written_and_json_stays_json():
    card, masker = MadeUp(0).card()[0], Masker()
    grouped = " ".join(card[k : k + 4] for k in range(0, 16, 4))
    assert masker.text(f"{grouped} or {grouped.replace(' ', '-')}") == "REDACTED_1 or REDACTED_2"
    shown = masker.text(json.dumps({"number": float(card), "cvv": 123, "order_id": int(card)}))
    assert json.loads(shown) == {"number": "REDACTED_3", "cvv": "REDACTED_4", "order_id": int(card)}


def test_a_private_key_that_was_cut_is_masked_at_either_end():
    text, secret = MadeUp(0).private_key()
    assert [secret in masked(part) for part in (text[:-20], text[60:])] == [False, False]


def test_a_column_is_judged_by_its_name_and_by_its_other_values():
    made_up = MadeUp(0)
    cards = [int(made_up.card()[0]) for _ in range(40)]
    references = [cards[0] + 1 + 10 * k for k in range(39)] + [int(made_up.card()[0])]
    frame = pd.DataFrame({"system": ["a", "b"] * 20, "success": [0, 0, 1, 1] * 10, "id": references, "task": cards})
    frame = frame.assign(password=["sunshine", "dragon"] * 20, reset_password=["yes", "no"] * 20)
    corpus = dialexp.make_corpus(frame, task="task")
    assert set(corpus.dialogues["id"]) == set(map(str, references))
    assert corpus.dialogues["task"].str.startswith("REDACTED_").all()
    assert corpus.dialogues["task"].is_unique
    assert corpus.properties["password"].str.startswith("REDACTED_").all()
    assert corpus.properties["reset_password"].dtype == float


@pytest.mark.parametrize(
    "phone",
    [
        "+14155550134",
        "+44 20 7946 0958",
        "+49 (0)30 901820",
        "(415) 555-0134",
        "415.555.0134",
        "1-415-555-0134",
        "07700 900123",
        "030/9018200",
        "06 12 34 56 78",
        "06.12.34.56.78",
        "090-1234-5678",
        "138 0013 8000",
        "415 555-0134",
        "(11) 91234-5678",
        "612 34 56 78",
        "+44\u00a020\u00a07946\u00a00958",
    ],
)
def test_a_phone_number_is_masked(phone):
    assert "[phone 1]" in without_contacts(f"'{phone}'")
    assert without_contacts(f"Reach me on {phone}, or not.") == "Reach me on [phone 1], or not."


def test_contacts_are_masked_in_quotes_and_beside_other_numbers():
    text = "KeyError: 'amy@example.com' old-0-+14155550100,+14155550177 order 12345 415-555-0123"
    assert (
        without_contacts(text) == "KeyError: '[person 1]@example.com' old-0-[phone 2],[phone 3] order 12345 [phone 4]"
    )


def test_addresses_keep_their_domain_and_stay_apart():
    text = "to=amy.o'neil+x@mail.example.com cc bob@example.org amy.o'neil+x@mail.exam… caller_phone=4155550134"
    assert without_contacts(text) == (
        "to=[person 1]@mail.example.com cc [person 2]@example.org [person 1]@mail.exam… caller_phone=[phone 3]"
    )


@pytest.mark.parametrize(
    "text",
    [
        "pass@1 react@18.2.0",
        "2026-03-04 09:30:00 04/03/2026 10:15",
        "outputs/2026-12-29_04-38-02_123456",
        "1008292230",
        "+12.5 points (+1,234,567 to +0.0123456789)",
        "0.1.0+0123456789",
        "192.168.100.200",
        "caller since 2026-03-04",
        "support-bot@v1.stable",
        "find.sku=012345678905",
    ],
)
def test_other_numbers_stay(text):
    assert without_contacts(text) == text
