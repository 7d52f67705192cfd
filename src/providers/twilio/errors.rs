//! Twilio's refusals, in words that the user can act on.

/// Twilio's own message is never kept, because it repeats phone numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RestError {
    /// Certainly not carried out.
    #[error("{}", refusal(*.status, *.code))]
    Refused { status: u16, code: Option<u32> },
    /// No connection was made, so certainly not carried out.
    #[error("Twilio cannot be reached. Check this machine's internet connection.")]
    Unreachable,
    /// It may or may not have been carried out.
    #[error("Twilio gave no clear answer.")]
    Unknown,
}

/// Twilio's code for an update to a call that has already ended.
const NOT_IN_PROGRESS: u32 = 21220;

impl RestError {
    pub fn code(self) -> Option<u32> {
        if let Self::Refused { code, .. } = self { code } else { None }
    }

    /// What was asked about has ended, or never was.
    pub fn is_gone(self) -> bool {
        matches!(self, Self::Refused { status: 404, .. }) || self.code() == Some(NOT_IN_PROGRESS)
    }
}

/// The cause and the fix for one of Twilio's error codes, with the code.
pub fn explain(code: u32) -> String {
    let advice = match code {
        0 | 10002 | 21219 | 573_005 => {
            "This is a Twilio trial account, which cannot stream calls or ring unverified \
             numbers. Upgrade it in Twilio's console"
        }
        20003 => {
            "Twilio refused the credentials. Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN, and \
             that the account is active and has funds"
        }
        10001 | 20005 => "The Twilio account is not active. Check its status and its balance",
        10004 => {
            "The Twilio account is at its limit of calls at once, and each of Ghost's takes two. \
             End another call, or get a customer profile approved to raise the limit"
        }
        10005 => "Twilio has turned off voice calls for this account. Ask its support why",
        16001 => {
            "The two of you are not connected just now, and Twilio plays nothing to someone who is \
             alone. Try again once you are"
        }
        32017 => {
            "Their carrier blocks the number that Ghost calls from. Verify your own number in \
             Twilio's console and set caller_id, or use another TWILIO_FROM_NUMBER"
        }
        20429 => "Twilio is getting too many requests from this account. Try again in a minute",
        21210 | 21212 | 21213 | 13214 => {
            "Twilio will not call from that number. TWILIO_FROM_NUMBER must be one that the \
             account owns, and caller_id one that it has verified"
        }
        21211 | 21214 | 21217 | 13223 | 13224 => {
            "Twilio says that the number is not valid or cannot be reached. Check it"
        }
        21215 | 13227 => {
            "The Twilio account may not call that country. Enable it under Voice, Settings, Geo \
             permissions in Twilio's console"
        }
        21216 | 13225 => {
            "Twilio blocked the call. Calls to the US and Canada need an approved Primary \
             Customer Profile, under Trust Hub in Twilio's console, and it may have to be a \
             Business one. If you have that, it is a fraud or regulatory block: ask Twilio's support"
        }
        21205 | 21609 | 11200 | 11205 | 11210 => {
            "Twilio cannot reach Ghost. Check PUBLIC_BASE_URL and the tunnel with ghost doctor"
        }
        21408 => {
            "The Twilio account may not text that country. Enable it under Messaging, Settings, \
             Geo permissions in Twilio's console"
        }
        21606 => "TWILIO_FROM_NUMBER cannot send an SMS. Use a number that can",
        21608 => {
            "The Twilio account may text only verified numbers. Upgrade it, and get a customer \
             profile approved"
        }
        21610 => "They have opted out of messages from your number, and only they can opt back in",
        21612 => {
            "Twilio cannot get an SMS from TWILIO_FROM_NUMBER to that number or country. Send it \
             from your own phone"
        }
        21614 | 30006 => {
            "That number is a landline, or cannot receive an SMS. Write to them another way"
        }
        30003 => "Their phone was off or out of reach",
        30005 => "Their carrier does not know that number",
        30007 => "Their carrier filtered the message as spam",
        30032 => "Your toll-free number is not verified for SMS. Verify it in Twilio's console",
        30034 => {
            "US carriers block texts from numbers without A2P 10DLC registration. A business can \
             register under Messaging in Twilio's console; otherwise send it from your own phone"
        }
        31901 | 31902 | 31904 | 31923 => {
            "Twilio cannot open a WebSocket to PUBLIC_BASE_URL. Check it, its certificate and the \
             tunnel with ghost doctor"
        }
        31920 | 31924 => {
            "PUBLIC_BASE_URL did not accept Twilio's WebSocket. Let its proxy pass Upgrade \
             requests, and check with ghost doctor"
        }
        31903 | 31921 => "The WebSocket was cut. Check the tunnel and this machine's connection",
        31930 => "This machine's connection is too slow for the call's audio",
        _ => {
            return format!("Twilio reported error {code}: see twilio.com/docs/api/errors/{code}.");
        }
    };
    if code == 0 { format!("{advice}.") } else { format!("{advice} (Twilio error {code}).") }
}

/// Why a call that Twilio accepted did not get through.
pub fn failed_call(code: Option<u32>) -> String {
    code.map_or_else(
        || "The phone network could not connect the call. Check the number.".to_owned(),
        explain,
    )
}

/// Why a leg's audio does not arrive. Twilio always gives words, and only sometimes a code.
pub fn failed_stream(code: Option<u32>, words: Option<&str>) -> String {
    const MAX_WORDS: usize = 20;
    let words = crate::text::inert(words.unwrap_or_default());
    let numbers = words.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
    let code = code.into_iter().chain(numbers).find(|code| (31900..32000).contains(code));
    let cause = code.map(explain).unwrap_or_else(|| {
        let said: Vec<_> =
            words.split(' ').filter(|it| !it.contains("://")).take(MAX_WORDS).collect();
        format!("It says: “{}”. Check PUBLIC_BASE_URL with ghost doctor.", said.join(" "))
    });
    format!("Twilio could not send Ghost the call's audio. {cause}")
}

fn refusal(status: u16, code: Option<u32>) -> String {
    match (status, code) {
        (_, Some(code)) => explain(code),
        (401, None) => explain(20003),
        (429, None) => explain(20429),
        _ => format!("Twilio refused the request with HTTP {status}. Check TWILIO_API_BASE_URL."),
    }
}
