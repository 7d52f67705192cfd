//! Phrases that say what the next figure is.

use std::sync::LazyLock;

use regex::Regex;

use super::figure::{Context, Figure, Form};

/// At one place in the text the first alternative wins, so "gift card number" and "member ID
/// number" are taken as harmless before their last two words can be taken as a secret.
const CUES: &str = r"(?ix) \b(?:
    (?<unrelated>
        (?:(?:your|my)\ )?social\ (?:media|security\ (?:payment|benefit|check|office|admin|income))\w*
    )
  | (?<harmless>
        (?: account|booking|case|claim|confirmation|customer|flight|invoice|member(?:ship)?|order
          | policy|reference|reservation|room|routing|serial|ticket|tracking|transaction
          | (?:tele)?phone|mobile|cell|contact|call-?back|fax|area|sort|postal
          | (?:gift|library|loyalty|sim)\ card
        )\ (?:numbers?|code|id(?:\ number)?|reference)
      | (?:confirmation|reference|total|balance|address)\ is
      | (?:call|reach|ring|text)\ (?:me|us|them)(?:\ back)?\ (?:at|on)
      | zip | post\ ?code | date\ of\ birth | card\ end(?:s|ing)
    )
  | (?<expiry> expir\w+ | exp | valid\ (?:until|thru|through) )
  | (?<code>
        (?:security|verification|card|one.time|(?:three|four|3|4).digit)\ code
      | security\ (?:number|digits) | c\.?\ ?v\.?\ ?[vc]2? | csc | pin | pass\ ?code
      | (?:digits|numbers?|code)\ (?:on|from|at)\ the\ back (?:\ of\ (?:the|your|my)\ card)?
      | signature\ (?:strip|panel)
    )
  | (?<card>
        (?:master)?card\ (?:numbers?|details|digits|info\w*) | long\ (?:card\ )?number
      | (?:visa|amex)\ number | (?:sixteen|16).digits?
      | (?:digits|numbers?)\ (?:on|from|off|across|of)\ (?:the\ front|(?:the|your|my|that)\ (?:\w+\ )?card)
      | (?:my|the)\ (?:(?:credit|debit)\ )?card\ is
      | (?:read|give|have|take|what's|what\ is)\ (?:me\ |out\ )?(?:your|the)\ (?:(?:credit|debit)\ )?card
        (?:\ (?:numbers?|details))?
    )
  | (?<id>
        social\ (?:security|insurance)(?:\ number)? | (?:your|my)\ social(?:\ security)?(?:\ number)?
      | s\.?s\.?n | national\ (?:insurance|id|identity)(?:\ number)? | nino | aadhaar
      | (?:n\.?i\.?|id|identity|passport|licen[cs]e|tax\ file)\ number | tax(?:payer)?\ id
    )
)\b";

pub(super) struct Cue {
    pub topic: Topic,
    /// The byte offset where the phrase ends.
    pub end: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Topic {
    Secret(Secret),
    /// A figure that the summary may need, such as a confirmation number.
    Harmless,
    /// Harmless too, but in talk of a card the security code comes next.
    Expiry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Secret {
    Card,
    Code,
    Id,
}

pub(super) fn find(text: &str) -> Vec<Cue> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(CUES).expect("the pattern is a tested constant"));
    const GROUPS: [(&str, Topic); 5] = [
        ("expiry", Topic::Expiry),
        ("harmless", Topic::Harmless),
        ("code", Topic::Secret(Secret::Code)),
        ("card", Topic::Secret(Secret::Card)),
        ("id", Topic::Secret(Secret::Id)),
    ];
    PATTERN
        .captures_iter(text)
        .filter_map(|found| {
            GROUPS
                .iter()
                .find_map(|&(name, topic)| Some(Cue { topic, end: found.name(name)?.end() }))
        })
        .collect()
}

impl Secret {
    pub fn placeholder(self) -> &'static str {
        match self {
            Self::Card => "[card number]",
            Self::Code => "[security code]",
            Self::Id => "[ID number]",
        }
    }

    /// Whether a figure that follows a cue for this secret can be all or part of it.
    pub fn could_be(self, figure: &Figure) -> bool {
        let digits = figure.digits.len();
        // One or two digits in a sentence are a count; by themselves, they are being dictated.
        let dictated = digits >= 3 || figure.context == Context::Dictated;
        match (self, figure.form) {
            (Self::Card, Form::Digits) => dictated,
            (Self::Code, Form::Digits) => dictated && digits <= 8,
            (Self::Id, Form::Digits | Form::Lettered | Form::NationalInsurance) => dictated,
            _ => false,
        }
    }
}
