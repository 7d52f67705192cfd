//! vCard 3 and 4, and the 2.1 that Android still writes, whose parameters need no names and whose
//! accents are quoted-printable.

use encoding_rs::{Encoding, UTF_8};

use super::Entry;

struct Property {
    line: usize,
    /// In capitals, with its group and parameters.
    head: String,
    value: String,
}

pub fn read(text: &str) -> Vec<Entry> {
    let properties = properties(text);
    let cards = properties.chunk_by(|_, next| next.name() != "BEGIN");
    cards.filter(|card| card[0].name() == "BEGIN").map(entry).collect()
}

fn entry(card: &[Property]) -> Entry {
    let all = |name: &'static str| card.iter().filter(move |it| it.name() == name);
    let parts = |name| all(name).next().map(Property::parts).unwrap_or_default();
    let mut family_first = parts("N");
    family_first.truncate(2);
    family_first.reverse();
    let names = [parts("FN").join(";"), family_first.join(" "), parts("ORG").join(" ")];
    let mut phones: Vec<_> = all("TEL").filter(|it| !it.head.contains("FAX")).collect();
    phones.sort_by_key(|it| (!it.head.contains("PREF"), !it.head.contains("CELL")));
    let number = |it: &Property| it.parts().join(";").trim_start_matches("tel:").to_owned();
    Entry {
        line: card[0].line,
        name: names.into_iter().find(|name| !name.trim().is_empty()).unwrap_or_default(),
        numbers: phones.into_iter().map(number).filter(|it| !it.is_empty()).collect(),
        email: parts("EMAIL").into_iter().next(),
    }
}

fn properties(text: &str) -> Vec<Property> {
    // A file that was pasted from a message may be indented throughout.
    let begin = text.lines().find(|line| line.trim().eq_ignore_ascii_case("BEGIN:VCARD"));
    let margin = begin.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let mut properties: Vec<Property> = Vec::new();
    for (text, line) in text.lines().map(|it| it.strip_prefix(margin).unwrap_or(it)).zip(1..) {
        match (properties.last_mut(), text.strip_prefix([' ', '\t'])) {
            (Some(last), _) if last.is_quoted_printable() && last.value.ends_with('=') => {
                last.value.pop();
                last.value += text;
            }
            (Some(last), Some(folded)) => last.value += folded,
            _ => properties.extend(text.split_once(':').map(|(head, value)| Property {
                line,
                head: head.trim().to_ascii_uppercase(),
                value: value.to_owned(),
            })),
        }
    }
    properties
}

impl Property {
    fn name(&self) -> &str {
        let grouped = self.head.split(';').next().unwrap_or_default();
        grouped.rsplit('.').next().unwrap_or_default()
    }

    fn is_quoted_printable(&self) -> bool {
        self.head.contains("QUOTED-PRINTABLE")
    }

    /// The value, split at each semicolon that is not escaped.
    fn parts(&self) -> Vec<String> {
        let (value, mut parts) = (self.decoded(), vec![String::new()]);
        let mut chars = value.chars();
        while let Some(c) = chars.next() {
            let last = parts.len() - 1;
            match c {
                ';' => parts.push(String::new()),
                '\\' => parts[last].extend(chars.next().map(|c| if c == 'n' { ' ' } else { c })),
                _ => parts[last].push(c),
            }
        }
        parts.iter().map(|part| part.trim().to_owned()).collect()
    }

    fn decoded(&self) -> String {
        if !self.is_quoted_printable() {
            return self.value.clone();
        }
        let mut pieces = self.value.split('=');
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            let escape = piece.split_at_checked(2);
            let escape = escape.and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)));
            let (byte, rest) = escape.unwrap_or((b"=".to_vec(), piece));
            bytes.extend(byte.into_iter().chain(rest.bytes()));
        }
        let charset = self.head.split(';').find_map(|it| it.strip_prefix("CHARSET="));
        let encoding = charset.and_then(|name| Encoding::for_label(name.as_bytes()));
        encoding.unwrap_or(UTF_8).decode(&bytes).0.into_owned()
    }
}
