//! Finds the calls in a transcript file, however its JSON is laid out: one a line, indented, or in
//! an array. Only one is in memory at a time, and a broken one costs only itself.

use std::collections::VecDeque;
use std::io::{BufRead, ErrorKind};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};

use crate::text::Lines;

/// For one call, and for one line. Four hours of talk are under a megabyte.
const MAX_CALL_BYTES: usize = 16 * 1024 * 1024;

/// One JSON object, and the line on which it begins.
pub(super) struct Object {
    pub line: usize,
    pub fields: Map<String, Value>,
}

pub(super) struct Objects<R> {
    /// `None` once there are no more.
    lines: Option<Lines<R>>,
    open: Option<Draft>,
    found: VecDeque<Result<Draft>>,
}

struct Draft {
    line: usize,
    column: usize,
    json: String,
    depth: usize,
}

impl<R: BufRead> Objects<R> {
    pub fn new(source: R) -> Result<Self> {
        let lines = Some(Lines::new(source, MAX_CALL_BYTES)?);
        Ok(Self { lines, open: None, found: VecDeque::new() })
    }

    fn scan(&mut self, text: &str, line: usize) {
        if ["#", "//", "```"].iter().any(|comment| text.trim_start().starts_with(comment)) {
            // An empty line in its place keeps the parser's count of lines right.
            return self.scan("\n", line);
        }
        // No turn has turns, so this is the next call, and the one before it was cut short.
        let begins_call = |text: &str| text.to_ascii_lowercase().contains("\"turns\"");
        if self.open.is_some() && text.trim_start().starts_with('{') && begins_call(text) {
            self.close();
        }
        let (mut quoted, mut escaped) = (false, false);
        for (column, c) in text.char_indices() {
            let draft = match (&mut self.open, c) {
                (Some(draft), _) => draft,
                (none, '{') => none.insert(Draft { line, column, json: String::new(), depth: 0 }),
                (None, '[' | ']' | ',') => continue,
                (None, _) if c.is_whitespace() => continue,
                (None, _) => {
                    let expected = "expected a call, as a JSON object with `goal` and `turns`";
                    return self.found.push_back(Err(anyhow!("line {line}: {expected}")));
                }
            };
            if draft.json.len() <= MAX_CALL_BYTES {
                draft.json.push(c);
            }
            match c {
                _ if escaped => escaped = false,
                '\\' => escaped = quoted,
                '"' => quoted = !quoted,
                '{' if !quoted => draft.depth += 1,
                '}' if !quoted => draft.depth -= 1,
                _ => {}
            }
            if draft.depth == 0 {
                self.close();
            }
        }
        if quoted && self.open.as_ref().is_some_and(|draft| draft.line == line) {
            self.close();
        }
    }

    fn close(&mut self) {
        self.found.extend(self.open.take().map(Ok));
    }
}

impl<R: BufRead> Iterator for Objects<R> {
    type Item = Result<Object>;

    fn next(&mut self) -> Option<Result<Object>> {
        while let Some(lines) = self.lines.as_mut().filter(|_| self.found.is_empty()) {
            match (lines.next(), lines.number()) {
                (Some(Ok(text)), number) => self.scan(&text, number),
                (Some(Err(error)), _) => {
                    if error.kind() != ErrorKind::InvalidData {
                        self.lines = None;
                    }
                    // A call that has lost a line must not be replayed without it.
                    self.close();
                    self.found.push_back(Err(error.into()));
                }
                (None, _) => {
                    self.lines = None;
                    self.close();
                }
            }
        }
        Some(self.found.pop_front()?.and_then(Draft::parse))
    }
}

impl Draft {
    fn parse(self) -> Result<Object> {
        let Self { line, column, json, .. } = self;
        if json.len() > MAX_CALL_BYTES {
            return Err(anyhow!("line {line}: the call is over {} MB", MAX_CALL_BYTES >> 20));
        }
        let error = match serde_json::from_str(json.trim_end()) {
            Ok(fields) => return Ok(Object { line, fields }),
            Err(error) if error.is_eof() => {
                return Err(anyhow!(
                    "line {line}: the call is cut short; a bracket or quote is missing"
                ));
            }
            Err(error) => error,
        };
        // The parser counts from the start of the call, and says so at the end of its message.
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let column = error.column() + if error.line() == 1 { column } else { 0 };
        Err(anyhow!("line {}, column {column}: not valid JSON ({cause})", line + error.line() - 1))
    }
}
