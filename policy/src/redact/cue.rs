//! Phrases that say what the next figure or word is.
//!
//! The patterns see an utterance's normalised words, one space apart, with `,` for any punctuation
//! between clauses. `_` in a pattern is that space.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::figure::is_filler;
use super::mask::Secret;
use super::token::{Kind, Token};
use super::vocabulary::{Words, is_ordinary};

pub(super) struct Cue {
    pub topic: Topic,
    pub tokens: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Secret(Secret),
    /// A figure that the summary may need, such as a confirmation number.
    Reference,
    /// A reference, unless bank details are being given.
    Account,
    /// A reference, unless it completes a card number.
    LastFour,
    /// A price, a date or a time.
    Amount,
    /// "The code": a secret, unless the talk is of a booking.
    SomeCode,
    /// "My passport": an identity number only if one follows at once.
    Document,
    /// A card may be read out soon.
    Payment,
    /// Looks like a cue, and is none.
    Unrelated,
}

/// At one place in the text the first entry wins, so "gift card number" and "member ID number" are
/// taken as harmless before their last two words can be taken as a secret.
const CUES: [(Topic, &str); 17] = [
    (
        Topic::Unrelated,
        r"(?:(?:your|my)_)?social_(?:media|worker|life|club|care|security_(?:payment|benefit|check|office|admin|income)\w*)
        | pin_(?:it_|him_|her_|them_)?down | (?:dress|qr|bar)_code | code_of_\w+ | chip_and_pin
        | pull(?:ed|ing)?_the_pin | last_(?:three|3)_(?:characters|letters)
        | (?:get|call|come|ring)_back | clave_(?:de_(?:la_)?reserva|para)",
    ),
    (
        Topic::Secret(Secret::Code),
        r"(?:confirmation_)?(?:code|numbers?|digits)_(?:that_|which_)?(?:we|i|they|you|weve|ive|youve|the_bank|was|'s|has)
            (?:_(?:have|just|been))*_(?:sent|texted|text|messaged|emailed|received)
        | (?:code|numbers?|digits)_(?:in|from|on)_(?:the|that|your|my)_(?:text|sms|authenticator|token|card_reader|key_?fob)
        | (?:sent|send|sending|texted|text|texting)_(?:you_|me_)?an?_code | authenticator
        | (?:number|digits)_(?:that|which)_(?:just_)?came_through
        | (?:text|sms|message)_(?:from_us_)?with_(?:some|the)_(?:digits|numbers)
        | (?:one_time|single_use)_(?:pass_?code|password|code|pin|key)",
    ),
    (
        Topic::Secret(Secret::Code),
        r"(?: security|verification|verify|authentication|authenticator|activation|access|login|log_in
            | sign_in|unlock|recovery|backup|reset|secret|alarm|safe|sms|text|card|2fa|mfa|two_(?:factor|step)
            | (?:three|four|five|six|seven|eight|[3-8])_digit )_codes?
        | (?:security|verification)_(?:number|digits) | card_verification(?:_value)?
        | c_?v_?[vcn](?:_?2|_two)? | c_?v_?(?:2|two) | combination_is | csc | cid | ccv | o_?t_?p | 2fa | puk | netcode
        | [mt]?pin(?:_(?:number|code))? | p_i_n | (?:three|3)_(?:little_)?(?:digits|numbers)
        | (?:three|3|six|6)_digit_number | (?:six|6)_digits | last_(?:three|3)(?:_(?:digits|numbers))?
        | (?:(?:digits|numbers?|code)_)?(?:on|from|off)_the_(?:back|reverse)(?:_of_(?:the|your|my)_card)?
        | back_of_(?:the|your|my)_card | signature_(?:strip|panel)
        | (?:digits|numbers?)_(?:by|near|beside|next_to)_(?:the|your|my)_signature
        | the_back_(?:says|shows|reads) | on_the_other_side | (?:turn|flip)_(?:the|your)_card_over
        | codigo_(?:de_(?:seguridad|verificacion|acceso|un_solo_uso)|secreto|sms|que_(?:le|te|me)) | nip
        | (?:tres|3)_(?:digitos|numeros|cifras) | (?:de|por)_(?:atras|detras) | (?:del|al|el)_(?:reverso|dorso)
        | (?:sicherheits|einmal|verifizierungs|freigabe|sms|zugangs)_?code | (?:karten)?pruf(?:nummer|ziffer)n?
        | geheim(?:zahl|nummer) | (?:die|ihre|meine|sms|push|photo)_?tan | (?:auf_der_)?ruckseite",
    ),
    (
        Topic::LastFour,
        r"(?:last|final)_(?:four|4)(?:_(?:digits|numbers))?
            (?:_(?:of|on|from)_(?:the|your|my|that)_(?:(?:credit|debit|long)_)?(?:card|account|phone)(?:_number)?)?
        | (?:ending|ends)_(?:in|with) | ending | card_ends
        | ultim[oa]s_(?:cuatro|4)(?:_\w+_de_(?:la|su|mi)_tarjeta)? | termina(?:da)?_en
        | letzten_(?:vier|4)(?:_\w+_(?:der|ihrer|meiner)_\w*karte\w*)? | endet_(?:auf|mit)",
    ),
    (
        Topic::Secret(Secret::Bank),
        r"sort(?:ing)?_?code | (?:routing|transit|aba|institution)(?:_(?:number|no)) | routing
        | iban | i_b_a_n | bsb | b_s_b | ifsc | clabe | (?:bank|banking)_(?:details|account_(?:number|details|is))
        | (?:checking|savings|current)_account_(?:number|is) | bankleitzahl | blz | bankverbindung
        | cuenta_bancaria | datos_bancarios",
    ),
    (Topic::Account, r"(?:account|acct)(?:_(?:numbers?|no|is))? | numero_de_cuenta | kontonummer"),
    (
        Topic::Reference,
        r"(?: booking|case|claim|confirmation|customer|client|flight|invoice|member(?:ship)?|order|policy
            | reference|reservation|room|serial|ticket|tracking|transaction|receipt|cancellation|job
            | complaint|incident|authori[sz]ation|approval|return|rma|parcel|consignment|quote|patient
            | prescription|rx|subscriber|group|employee|student|meter|model|part|item|product|house|unit
            | (?:tele)?phone|mobile|cell|contact|call_?back|fax|direct|best|work|home|area|postal|zip
            | promo(?:tion(?:al)?)?|discount|coupon|voucher|offer|error|fault|billing|procedure
            | diagnosis|pac|gate|door|lockbox|collection|pickup|plate|registration|flyer|rewards|loyalty
            | (?:gift|library|loyalty|sim|membership|insurance)_card | tv_licen[cs]e
          )_(?:numbers?|no|codes?|id(?:_number)?|reference|ref)
        | (?:number_(?:on|from|off)_(?:the|your|my)_)?(?:gift|library|loyalty|membership|insurance)_card
        | tax_code | confirmation | reference | ref | locator | pnr | imei | vin | extension | zip | post_?code
        | (?:order|booking|ticket|claim|case|address|phone|mobile|cell)_(?:is|'s)
        | (?:call|reach|ring|text|contact)_(?:me|us|them|you)(?:_back)?_(?:at|on)
        | (?:booked|logged|filed|it_'s|youre)_under | date_of_birth | meter_reading | (?:your|the)_address
        | (?:numero|codigo)_de_(?:la_|su_)?(?:reserva|pedido|confirmacion|referencia|telefono|cliente|poliza|caso|seguimiento|factura|socio)
        | codigo_postal | referencia | localizador | postleitzahl | aktenzeichen
        | (?:buchungs|bestell|auftrags|kunden|referenz|telefon|handy|ruf|vorgangs|rechnungs|vertrags|sendungs|schadens?|ticket|reservierungs|bestatigungs)(?:nummer|code)",
    ),
    (
        Topic::Amount,
        r"how_(?:much|many) | what_(?:time|year|date|day) | (?:total|balance|price|amount|cost|fee|quote|mileage)(?:_is)?
        | comes_to | cuanto | wie_?viel",
    ),
    (
        Topic::Secret(Secret::Expiry),
        r"expir\w+ | exp | valid_(?:until|thru|through|to|from) | good_(?:thru|through) | (?:end|start)_date_on
        | caduc\w+ | vencimiento | vence | gultig_bis | ablaufdatum",
    ),
    (
        Topic::Secret(Secret::Card),
        r"(?:master)?card_(?:numbers?|no|details|digits|info\w*) | long_(?:card_)?number
        | (?:visa|amex|debit|cc)_number | (?:sixteen|16|fifteen|15)_digits?
        | (?:digits|numbers?)_(?:on|from|off|across|of)_(?:the_(?:front|middle)|(?:the|your|my|that)_(?:\w+_)?(?:card|visa|mastercard|amex))
        | (?:my|the)_(?:(?:credit|debit|new|other)_)?(?:card|visa|mastercard|amex)_(?:is|'s)
        | (?:read|give|have|take|what_'s|what_is|ahead_with|ready_for)_(?:me_|out_)?(?:your|the)_(?:(?:credit|debit)_)?card
          (?:_(?:numbers?|details))?
        | (?:numeros?|datos|digitos)_de_(?:la_|su_|tu_|mi_)?tarjeta | mi_tarjeta_es
        | (?:kredit)?karten(?:nummer|daten) | nummer_(?:der|ihrer|meiner)_(?:kredit)?karte",
    ),
    (
        Topic::Secret(Secret::Id),
        r"social_(?:security|insurance)(?:_number)? | (?:your|my)_social(?:_security|_insurance)?(?:_number)?
        | s_?s_?n | t_?f_?n | p_?p_?s_?n? | nino | aadh?aa?r | itin | bvn | nric | cpf | curp | rfc | d_?n_?i | nif | bsn
        | personnummer | pesel | hkid | cnic | mykad | codice_fiscale | cpr | ohip | ramq | jmbg | tckn
        | (?:national|register|tin|sss|dl|ahv|insee|nir)_number | (?:your|my)_id_number
        | (?:your|my)_(?:sin|pan|nin|n_?i|tin) | s_i_n | (?:su|mi|el)_(?:nie|rut|cedula)
        | national_(?:insurance|id|identity|identification|health)(?:_card)?(?:_number)?
        | (?: n_?i|id|identity|identification|passport|licen[cs]e|tax_file|n_?h_?s|medicare|medicaid|sin|pan|nin|ird|nhi|chi
            | health|public_service|personal|permit|alien|green|voter|emirates_id|citizen(?:_service)? )_(?:card_)?(?:number|no)
        | tax(?:payer)?_(?:id|identification|number) | utr | unique_taxpayer_reference | medicare_id
        | number_(?:on|of|from)_(?:the|your|my)_(?:\w+_)?(?:passport|licen[cs]e|id)
        | segur(?:o|idad)_social | numero_de_(?:su_|mi_)?(?:pasaporte|identidad|identificacion|licencia|documento)
        | (?:personal)?ausweisnummer | (?:reise)?passnummer | steuer_?(?:id|nummer|identifikationsnummer)
        | (?:sozial|renten|kranken)versicherungsnummer | versichertennummer | fuhrerscheinnummer | ahv_?nummer",
    ),
    (
        Topic::Document,
        r"(?:passport|licen[cs]e|medicare|nhs|sin|pan|nin|ni|nie|ein|health_card|(?:state|photo|emirates|resident|voter|government|my|your)_id)(?:_card)?
        | pasaporte | cedula | reisepass | (?:personal)?ausweis | fuhrerschein",
    ),
    (
        Topic::Secret(Secret::Password),
        r"pass_?(?:words?|phrase|code|key) | pwd? | code_?word | safe_?word | (?:recovery|seed)_(?:phrase|words|key)
        | (?:memorable|secret|security)_(?:word|phrase|answer|question|name|place|date|info\w*|key)
        | contrasena | clave(?:_de_acceso|_secreta)? | palabra_(?:clave|secreta|de_seguridad)
        | (?:respuesta|pregunta)_(?:secreta|de_seguridad)
        | \w*(?:passwort|kennwort) | geheimwort | losungswort | sicherheits(?:frage|antwort)",
    ),
    (
        Topic::Secret(Secret::Password),
        r"(?:(?:mother|mum|mom)(?:_'s|s)_)?maiden_name | (?:first|childhood)_(?:pet|school|teacher)(?:_'s|s)?(?:_name)?
        | (?:your|my)_(?:first_(?:dog|cat)(?:_'s|s)?(?:_name)?|(?:primary|elementary)_school|childhood_(?:nickname|best_friend))
        | your_(?:first_(?:car|job|employer)|favou?rite_(?:colou?r|teacher|pet|animal|team|book|film|movie|band|song|sport)) | (?:mother|father)(?:_'s|s)_middle_name
        | (?:town|city|place)_(?:of_birth|(?:where_)?(?:were_you|you_were|i_was)_born(?:_in)?) | where_were_you_born
        | street_(?:did_)?(?:you|i)_gr[eo]w_up(?:_on|_in)?
        | apellido_de_soltera | primera_mascota | (?:madchen|geburts)namen? | erste[ns]_haustiere?s?",
    ),
    (
        Topic::SomeCode,
        r"codes? | codigo | (?:sent|texted)_you_an?_(?:text|sms) | texted_you
        | got_an?_(?:text|sms)_with | (?:text|sms)_(?:says|reads) | send_(?:you_)?(?:another|a_new_one)",
    ),
    (
        Topic::Payment,
        r"visa | master_?card | amex | american_express | discover | maestro | card | debit
        | (?:take|make|making|process|for)_(?:a_|the_|your_|that_)?(?:payment|deposit)
        | (?:to|ill|will|can|me|i)_pay | paying | tarjeta | pagar | pago | (?:kredit)?karte | (?:be)?zahlen",
    ),
    (Topic::Secret(Secret::Bank), r"set(?:ting)?_up_(?:a|the|your)_direct_debit"),
];

pub(super) fn find(tokens: &[Token]) -> Vec<Cue> {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| compile(&CUES.map(|(_, pattern)| format!("(?:{pattern})")).join("|"), ""));
    static EACH: LazyLock<[Regex; CUES.len()]> =
        LazyLock::new(|| CUES.map(|(_, pattern)| compile(pattern, "^")));

    let mut words = String::new();
    let mut starts = Vec::with_capacity(tokens.len());
    for token in tokens {
        words += if token.opens_clause() { " , " } else { " " };
        starts.push(words.len());
        words += if matches!(token.kind, Kind::Masked(_)) { "*" } else { &token.word };
    }
    let token_at = |offset| starts.partition_point(|&start| start < offset);
    let found = ANY
        .find_iter(&words)
        .filter_map(|found| {
            let entry = EACH.iter().position(|pattern| pattern.is_match(found.as_str()))?;
            let tokens = token_at(found.start())..token_at(found.end());
            (!tokens.is_empty()).then_some(Cue { topic: CUES[entry].0, tokens })
        })
        .filter(|cue| cue.topic != Topic::Unrelated);
    let mut cues: Vec<Cue> = Vec::new();
    let mut read = 0;
    for cue in found {
        cues.extend(named_numbers(tokens, read..cue.tokens.start));
        read = cue.tokens.end;
        if !runs_on(tokens, &cue) && !cues.last().is_some_and(|last| qualifies(tokens, last, &cue))
        {
            cues.push(cue);
        }
    }
    cues.extend(named_numbers(tokens, read..tokens.len()));
    cues
}

/// Every trade has its own reference: "agreement number", "merchant ID".
fn named_numbers(tokens: &[Token], within: Range<usize>) -> impl Iterator<Item = Cue> {
    static VAGUE: Words =
        Words::new("little main front middle secret special payment bank plastic actual entire");
    (within.start + 1..within.end).filter_map(|at| {
        let (name, noun) = (&tokens[at - 1], &tokens[at]);
        let is_name = name.kind == Kind::Word
            && !is_ordinary(&name.word)
            && !is_filler(&name.word)
            && !VAGUE.has(&name.word)
            && !name.word.ends_with("card");
        (is_name && matches!(&*noun.word, "number" | "id") && !noun.opens_clause())
            .then_some(Cue { topic: Topic::Reference, tokens: at - 1..at + 1 })
    })
}

/// "The last three months", "on the back seat", "on the back of the router".
fn runs_on(tokens: &[Token], cue: &Cue) -> bool {
    let next = tokens.get(cue.tokens.end).filter(|it| !it.opens_clause() && it.kind == Kind::Word);
    next.is_some_and(|next| match &*tokens[cue.tokens.end - 1].word {
        "back" if next.word == "of" => {
            tokens.get(cue.tokens.end + 1).is_some_and(|it| it.word != "it" && it.word != "that")
                && !tokens[cue.tokens.end..]
                    .iter()
                    .take(4)
                    .any(|it| matches!(&*it.word, "card" | "visa" | "mastercard"))
        }
        "back" | "three" | "3" => !is_ordinary(&next.word) && !is_filler(&next.word),
        _ => false,
    })
}

/// Whether a cue only says where the last one is: "the PIN on the account", "the serial number on
/// the back".
fn qualifies(tokens: &[Token], last: &Cue, cue: &Cue) -> bool {
    let between = &tokens[last.tokens.end..cue.tokens.start];
    let link = &tokens[last.tokens.end];
    let is_linked = between.len() <= 3
        && !link.opens_clause()
        && matches!(&*link.word, "on" | "for" | "of" | "to" | "from");
    is_linked
        && match (last.topic, cue.topic) {
            (Topic::Secret(_) | Topic::SomeCode, Topic::Account | Topic::Reference) => true,
            (Topic::Reference | Topic::Account, Topic::Secret(Secret::Code)) => between.is_empty(),
            _ => false,
        }
}

fn compile(pattern: &str, anchor: &str) -> Regex {
    RegexBuilder::new(&format!(r"{anchor}\b(?:{})\b", pattern.replace('_', r"\x20")))
        .unicode(false)
        .ignore_whitespace(true)
        .build()
        .expect("the pattern is a tested constant")
}
