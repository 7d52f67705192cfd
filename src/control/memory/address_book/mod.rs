//! Contacts as phones and spreadsheets save them.

mod table;
mod vcard;

use anyhow::Result;

/// One person or business, as the file has it.
#[derive(Default)]
pub struct Entry {
    /// Where it begins, from one.
    pub line: usize,
    pub name: String,
    /// The one to prefer comes first.
    pub numbers: Vec<String>,
    pub email: Option<String>,
}

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let has_cards = text.lines().any(|line| line.trim().eq_ignore_ascii_case("BEGIN:VCARD"));
    if has_cards { Ok(vcard::read(&text)) } else { table::read(&text) }
}
