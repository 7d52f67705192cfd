//! Hermes' model in the chat: it is offered once, and used only once the user has chosen it.

use super::{Intent, Message};
use crate::config::{Home, NAMES, Settings, write_private};
use crate::control::{Reply, Verdict};
use crate::providers::hermes::MODEL_NAME;

const OFFER: &str = "Hermes' model can read your calls, for better hints and summaries. That sends \
    their words, without secrets, to its provider. `/ghost model hermes` turns it on from your next \
    call, and `/ghost model off` turns it off.";
/// In Ghost's home, once the offer has been made.
const OFFERED_FILE: &str = "model.offered";

/// What follows `/ghost model`. An `Err` is the whole answer.
pub fn choose(typed: &str) -> Result<Intent, Reply> {
    let words: &[&str] = match typed.trim_end_matches(['.', '!']).to_lowercase().as_str() {
        MODEL_NAME | "on" => &["config", "set", NAMES.model, MODEL_NAME],
        "off" => &["config", "unset", NAMES.model],
        "" => return Err(Reply::said(OFFER)),
        _ => return Err(Reply::failed(Verdict::BadUsage, OFFER)),
    };
    Ok(Intent::Shell(words.iter().map(|&word| word.to_owned()).collect()))
}

/// Adds the offer to the first start of a call in a private chat, unless there is a model.
pub fn offer(home: &Home, message: &Message, mut reply: Reply) -> Reply {
    // A model may not pass a tool's words on, and then the one offer would be lost.
    let is_read = matches!(message, Message::Chat { in_group: false, .. });
    let offered = home.path().join(OFFERED_FILE);
    if is_read
        && Settings::load(home).is_ok_and(|settings| settings.model.is_none())
        && !offered.exists()
        && write_private(&offered, b"").is_ok()
    {
        reply.text = format!("{}\n{OFFER}", reply.text);
    }
    reply
}
