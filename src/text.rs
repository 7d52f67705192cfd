//! Text as people save it, and as terminals can safely show it.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// Reads a small text file, without its byte-order mark and with `\n` between lines.
pub fn read(path: &Path, max_bytes: u64) -> io::Result<String> {
    read_from(File::open(path)?, max_bytes)
}

pub fn read_from(source: impl Read, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let message = format!("it is larger than {} kB", max_bytes / 1024);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    decode(&bytes)
}

/// UTF-8, unless a byte-order mark says UTF-16.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8, full of zeros.
    if is_malformed || text.contains('\0') {
        return Err(io::Error::new(
            ErrorKind::InvalidData,
            "it is not UTF-8 text; save it as UTF-8",
        ));
    }
    // Files that were joined end to end each bring their mark.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', ""))
}

/// The start of a file as text, for telling what kind of file it is.
pub fn glimpse(head: &[u8]) -> String {
    UTF_8.decode(head).0.into_owned()
}

/// A file's lines, one in memory at a time, each with the `\n` that stands for its ending.
///
/// A line that is too long or is not text gives [`ErrorKind::InvalidData`], and the next follows.
pub struct Lines<R> {
    source: R,
    encoding: &'static Encoding,
    max_bytes: usize,
    number: usize,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(mut source: R, max_line_bytes: usize) -> io::Result<Self> {
        let (encoding, mark) = Encoding::for_bom(source.fill_buf()?).unwrap_or((UTF_8, 0));
        source.consume(mark);
        Ok(Self { source, encoding, max_bytes: max_line_bytes, number: 0, after_return: false })
    }

    /// Of the line last given, from one.
    pub fn number(&self) -> usize {
        self.number
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let width = if self.encoding == UTF_8 { 1 } else { 2 };
        let (mut bytes, mut unit) = (Vec::new(), [0; 2]);
        let ending = loop {
            match self.source.read_exact(&mut unit[..width]) {
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error),
                Err(_) if bytes.is_empty() => return Ok(None),
                Err(_) => break "",
                Ok(()) => {}
            }
            let low_first = if self.encoding == UTF_16BE { [unit[1], unit[0]] } else { unit };
            let after_return = std::mem::replace(&mut self.after_return, low_first == [b'\r', 0]);
            match low_first {
                [b'\n', 0] if after_return => {}
                [b'\n' | b'\r', 0] => break "\n",
                _ if bytes.len() <= self.max_bytes => bytes.extend_from_slice(&unit[..width]),
                _ => {}
            }
        };
        self.number += 1;
        let problem = match self.decode(&bytes) {
            _ if bytes.len() > self.max_bytes => format!("is over {} kB", self.max_bytes / 1024),
            // Files that were joined end to end each bring their mark.
            Some(line) => {
                return Ok(Some(format!("{}{ending}", line.trim_start_matches('\u{feff}'))));
            }
            None => "is not UTF-8 text; save the file as UTF-8".to_owned(),
        };
        Err(io::Error::new(ErrorKind::InvalidData, format!("line {} {problem}", self.number)))
    }

    fn decode(&self, bytes: &[u8]) -> Option<String> {
        let unicode = self.encoding.decode_without_bom_handling_and_without_replacement(bytes);
        unicode.map(String::from).filter(|line| !line.contains('\0'))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose()
    }
}

/// One line that cannot move a cursor, set a colour or reverse what follows it.
pub fn inert(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if c.is_control() || reorders(c) { ' ' } else { c }).collect()
}

/// `01:05`, or `1:01:05` past the hour.
pub fn clock(seconds: f64) -> String {
    let total = seconds as u64;
    let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, total % 60);
    if hours == 0 {
        format!("{minutes:02}:{seconds:02}")
    } else {
        format!("{hours}:{minutes:02}:{seconds:02}")
    }
}
