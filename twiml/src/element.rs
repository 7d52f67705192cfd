//! The untyped tree behind the builders, and the only place that writes XML.

use std::fmt;

use quick_xml::escape::escape;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), text: String::new(), children: Vec::new() }
    }

    /// Replaces an earlier value, because a repeated attribute is not well-formed.
    pub fn set(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.retain(|(existing, _)| *existing != name);
        self.attributes.push((name, legal(&value.to_string())));
        self
    }

    pub fn text(mut self, text: &str) -> Self {
        self.text = legal(text);
        self
    }

    pub fn child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.name)?;
        for (name, value) in &self.attributes {
            // A parser turns these two into spaces unless they are written as references.
            let value = escape(value).replace('\n', "&#10;").replace('\t', "&#9;");
            write!(f, " {name}=\"{value}\"")?;
        }
        if self.text.is_empty() && self.children.is_empty() {
            return f.write_str("/>");
        }
        write!(f, ">{}", escape(&self.text))?;
        self.children.iter().try_for_each(|child| write!(f, "{child}"))?;
        write!(f, "</{}>", self.name)
    }
}

/// Shows only the structure: text and attributes hold what was said, and tokens.
impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tuple = f.debug_tuple(self.name);
        for child in &self.children {
            tuple.field(child);
        }
        tuple.finish()
    }
}

/// Keeps what XML 1.0 calls a `Char`; the rest cannot be written even as references.
fn legal(text: &str) -> String {
    text.chars()
        .filter(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..))
        .collect()
}
