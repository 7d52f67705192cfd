//! Standard output, for a person or for a program.

use std::io::{IsTerminal, Write};

use console::style;
use ghost_copilot::call::{Event, Record};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use crate::control::actions::Linked;
use crate::control::devices::Invitation;
use crate::control::draft::Draft;
use crate::control::{Reply, wording};

pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Returns whether the reply was a success.
    pub fn reply(&self, reply: &Reply) -> bool {
        if self.json {
            print(reply.to_json());
        } else if reply.is_ok() {
            print(&reply.text);
            if let Some(link) = link_to_scan(reply).filter(|_| std::io::stdout().is_terminal()) {
                print_qr_code(&link);
            }
        } else {
            let _ = writeln!(std::io::stderr(), "{}", style(&reply.text).for_stderr().red());
        }
        reply.is_ok()
    }

    /// One of many results, which stay in order on standard output whether or not they failed.
    pub fn row(&self, reply: &Reply) -> bool {
        if self.json {
            print(reply.to_json())
        } else {
            print(&reply.text)
        }
        reply.is_ok()
    }

    pub fn event(&self, record: &Record) {
        if self.json {
            return print(Reply::of(record).to_json());
        }
        let Some(line) = wording::event(&record.event).map(style) else { return };
        match &record.event {
            Event::Hint(hint) if hint.warning => print(line.yellow().bold()),
            Event::Hint(_) => print(line.cyan().bold()),
            Event::Turn { .. } => print(line),
            Event::Summary { .. } => print(format_args!("\n{line}")),
            Event::Spoke { .. } | Event::Notice { .. } => print(line.magenta()),
            _ => print(line.dim()),
        }
    }

    /// A remark for a person, which a program has no use for.
    pub fn aside(&self, text: &str) {
        if !self.json {
            print(style(text).dim());
        }
    }
}

/// A link that is meant for the user's phone.
fn link_to_scan(reply: &Reply) -> Option<String> {
    let page = reply.answer().map(|Linked { links, .. }| links.you.into());
    let pairing = || reply.answer().map(|Invitation { link, .. }| link.into());
    let draft = || reply.answer().map(|Draft { sms_link, .. }| sms_link);
    page.or_else(|_| pairing()).or_else(|_| draft()).ok()
}

/// Black on white whatever the terminal's theme, because not every camera reads the reverse.
pub(super) fn print_qr_code(link: &str) {
    let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::L) else { return };
    print(style("Your link, to scan:").dim());
    for line in code.render::<Dense1x2>().build().lines() {
        print(style(line).color256(16).on_color256(231));
    }
}

/// A reader that has gone away, as with `| head`, is no reason to stop a gateway or to panic.
fn print(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout().lock(), "{line}");
}
