//! A contact card for the Twilio number. A phone that knows the caller does not screen the call.

use anyhow::Result;
use ghost_policy::Number;

use crate::config::{Home, write_private};

pub struct ContactFile {
    pub path: std::path::PathBuf,
    pub vcard: String,
}

pub fn write(home: &Home, number: &Number) -> Result<ContactFile> {
    let phone = format!("TEL;TYPE=VOICE:{}", number.e164());
    let lines =
        ["BEGIN:VCARD", "VERSION:3.0", "N:;Ghost Call;;;", "FN:Ghost Call", &phone, "END:VCARD"];
    let card = ContactFile {
        path: home.path().join("ghost-call.vcf"),
        vcard: lines.join("\r\n") + "\r\n",
    };
    home.create()?;
    write_private(&card.path, card.vcard.as_bytes())?;
    Ok(card)
}
