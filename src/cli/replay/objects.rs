//! Finds the objects in a file of JSON, however it is laid out: one a line, indented, or in an
//! array. A broken one costs only itself.

use anyhow::{Result, anyhow};
use serde_json::{Deserializer, Map, Value};

const COMMENTS: [&str; 3] = ["#", "//", "```"];

/// One JSON object, and the line on which it begins.
pub(super) struct Object {
    pub line: usize,
    pub fields: Map<String, Value>,
}

pub(super) struct Objects<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
    /// What one is called in an error: "call".
    noun: &'static str,
    /// A field that each has, and that nothing inside one has.
    mark: &'static str,
}

impl<'a> Objects<'a> {
    pub fn new(text: &'a str, noun: &'static str, mark: &'static str) -> Self {
        Self { rest: text, line: 1, column: 0, noun, mark }
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count();
        self.column = passed.rfind('\n').map_or(self.column + bytes, |end| bytes - end - 1);
        self.rest = rest;
    }

    fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
    }

    fn parse(&mut self) -> Option<Result<Object>> {
        let Self { line, column, noun, mark, .. } = *self;
        let mut stream = Deserializer::from_str(self.rest).into_iter();
        let error = match stream.next()? {
            Ok(fields) => {
                self.advance(stream.byte_offset());
                return Some(Ok(Object { line, fields }));
            }
            Err(error) => error,
        };
        // What is inside a broken object is indented further than the next one, and is not whole.
        let opens_next = |text: &str| {
            let line = text.lines().next().unwrap_or_default().trim_end().trim_end_matches(',');
            text.bytes().take(column + 1).any(|byte| byte == b'{')
                || serde_json::from_str(line).is_ok_and(|it| field(&it, mark).is_some())
        };
        self.skip_line();
        while !self.rest.is_empty() && !opens_next(self.rest) {
            self.skip_line();
        }
        // The parser counts from the start of the object, and says so at the end of its message.
        let failed_on = line + error.line() - 1;
        if error.is_eof() || failed_on >= self.line && !self.rest.is_empty() {
            let cause = "is cut short; a bracket or quote is missing";
            return Some(Err(anyhow!("line {line}: the {noun} {cause}")));
        }
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let column = error.column() + if failed_on == line { column } else { 0 };
        Some(Err(anyhow!("line {failed_on}, column {column}: not valid JSON ({cause})")))
    }
}

impl Iterator for Objects<'_> {
    type Item = Result<Object>;

    fn next(&mut self) -> Option<Result<Object>> {
        loop {
            self.advance(self.rest.find(|c: char| !c.is_whitespace() && !"[],".contains(c))?);
            if self.rest.starts_with('{') {
                return self.parse();
            }
            let (line, is_comment) = (self.line, is_comment(self.rest));
            self.skip_line();
            if !is_comment {
                return Some(Err(anyhow!(
                    "line {line}: expected a {}, as a JSON object",
                    self.noun
                )));
            }
        }
    }
}

/// Whether an object begins any line. In a dialogue, a bracket opens a time or a name instead.
pub(super) fn is_json(text: &str) -> bool {
    let opens = |line: &str| {
        let rest = line.trim_start_matches(['[', ' ', '\t']).strip_prefix('{');
        // Subtitles are placed with codes such as {\an8}.
        rest.is_some_and(|rest| !rest.starts_with('\\'))
    };
    text.lines().any(opens)
}

pub(super) fn is_comment(line: &str) -> bool {
    COMMENTS.iter().any(|mark| line.starts_with(mark))
}

/// Whatever the name's letter case. A null counts as absent.
pub(super) fn field<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let loosely = || fields.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    fields.get(name).or_else(|| Some(loosely()?.1)).filter(|value| !value.is_null())
}
