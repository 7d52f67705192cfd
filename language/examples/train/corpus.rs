//! The example files, whose format is in `../README.md`.

use std::path::Path;

use ghost_language::{Act, Role, Span, Speaker};

/// A call or a short exchange.
#[derive(Default)]
pub struct Block {
    pub turns: Vec<Turn>,
    /// Whether it ended in a deal, if its `outcome:` is `agreed` or `no`.
    pub is_deal: Option<bool>,
}

pub struct Turn {
    pub speaker: Speaker,
    pub text: String,
    pub clauses: Vec<(Span, Vec<Act>)>,
    pub figures: Vec<(Span, Role)>,
}

/// Every block of every `.txt` file, in the order of their names.
pub fn read(folder: &Path) -> Result<Vec<Block>, Box<dyn std::error::Error>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.extend(Some(entry?.path()).filter(|path| path.extension() == Some("txt".as_ref())));
    }
    paths.sort();
    let mut blocks = Vec::new();
    for path in paths {
        let mut block = Block::default();
        for (number, line) in (1..).zip(std::fs::read_to_string(&path)?.lines()) {
            let (speaker, words) = match line.trim().split_once(' ') {
                Some(("Y", words)) => (Speaker::You, words),
                Some(("T", words)) => (Speaker::Them, words),
                Some(("outcome:", outcome @ ("agreed" | "no"))) => {
                    block.is_deal = Some(outcome == "agreed");
                    continue;
                }
                Some(("goal:" | "outcome:", _)) => continue,
                None => {
                    blocks.push(std::mem::take(&mut block));
                    continue;
                }
                Some(_) => Err(format!("{}:{number}: start a turn with Y or T", path.display()))?,
            };
            let turn = Turn::parse(speaker, words);
            let turn = turn.map_err(|fault| format!("{}:{number}: {fault}", path.display()))?;
            block.turns.push(turn);
        }
        blocks.push(block);
    }
    blocks.retain(|block| !block.turns.is_empty());
    Ok(blocks)
}

impl Turn {
    fn parse(speaker: Speaker, line: &str) -> Result<Self, String> {
        let mut turn = Self { speaker, text: String::new(), clauses: vec![], figures: vec![] };
        let tagged = line.strip_prefix('[').ok_or("a turn starts with an [act]")?;
        for clause in tagged.split('[') {
            let (names, words) = clause.split_once(']').ok_or("a [ is not closed")?;
            let act = |name| Act::named(name).ok_or_else(|| format!("there is no act [{name}]"));
            let acts = names.split_whitespace().map(act).collect::<Result<_, _>>()?;
            let start = turn.text.len();
            turn.push_words(words)?;
            turn.clauses.push((start..turn.text.len(), acts));
        }
        Ok(turn)
    }

    fn push_words(&mut self, words: &str) -> Result<(), String> {
        let mut pieces = words.split('{');
        self.text.extend(pieces.next());
        for piece in pieces {
            let (mark, rest) = piece.split_once('}').ok_or("a { is not closed")?;
            let (figure, name) = mark.split_once('|').ok_or("write a figure as {words|role}")?;
            let role = Role::named(name).ok_or_else(|| format!("there is no role |{name}"))?;
            self.figures.push((self.text.len()..self.text.len() + figure.len(), role));
            self.text.extend([figure, rest]);
        }
        Ok(())
    }
}
