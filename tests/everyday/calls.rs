//! The labelled calls beside this file, whose format is in `README.md`.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Call {
    pub head: BTreeMap<String, String>,
    pub figures: Vec<(f64, Vec<String>)>,
    pub turns: Vec<Turn>,
}

pub struct Turn {
    pub is_theirs: bool,
    pub text: String,
    /// Empty on the user's turns.
    pub verdict: Vec<String>,
    pub tags: BTreeMap<String, String>,
}

pub fn read() -> Vec<Call> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/everyday")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "txt"));
    let mut calls: Vec<Call> = Vec::new();
    for file in files.map(|path| std::fs::read_to_string(path).unwrap()) {
        for (head, rest) in file.lines().filter_map(|line| line.trim().split_once(' ')) {
            calls.extend((head == "#").then(Call::default));
            calls.last_mut().unwrap().add(head, rest);
        }
    }
    calls
}

/// `a=1 b` as a map, in which `b` is empty.
pub fn pairs(text: &str) -> BTreeMap<String, String> {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl Call {
    fn add(&mut self, head: &str, rest: &str) {
        match head {
            "T" | "Y" => {
                let mut fields = rest.split(" | ");
                let text = fields.next().unwrap().to_owned();
                let verdict = if head == "T" { fields.nth(1) } else { fields.next().and(None) };
                self.turns.push(Turn {
                    is_theirs: head == "T",
                    text,
                    verdict: verdict
                        .unwrap_or_default()
                        .split_whitespace()
                        .map(Into::into)
                        .collect(),
                    tags: fields.flat_map(pairs).collect(),
                });
            }
            "figure:" => {
                let (sum, words) = rest.split_once('=').unwrap();
                let words = words.split(',').map(|word| word.trim().to_lowercase());
                self.figures.push((sum.trim().parse().unwrap(), words.collect()));
            }
            _ => drop(self.head.insert(head.trim_end_matches(':').to_owned(), rest.to_owned())),
        }
    }
}
