//! Items of the agenda, as a language model names them: by quoting the goal.

use super::locate;
use crate::agenda::{Agenda, Aspect, Item, ItemKind};
use crate::english::keywords::Keywords;

/// A shared subject alone, such as "money", does not make two items one.
const MIN_SHARED: usize = 2;

impl Agenda {
    /// The goal's own words for a quote of it.
    pub fn quoted(&self, quote: &str) -> Option<&str> {
        let words = &self.shareable;
        let span = locate(words, quote, 0)?;
        let sign = words[..span.start].trim_end_matches(['$', '£', '€']).len();
        Some(&words[sign..span.end])
    }

    /// The place of the item that these words fit best.
    pub fn item_named(&self, words: &str) -> Option<usize> {
        let named = Keywords::of_phrase(words);
        let fit = |item: &Item| Keywords::of_phrase(&item.text).shared(&named);
        let fits = self.listed().map(|(place, item)| (fit(item), place)).rev();
        fits.filter(|&(shared, _)| shared >= MIN_SHARED).max_by_key(|it| it.0).map(|it| it.1)
    }

    pub fn add_item(&mut self, kind: ItemKind, text: &str) {
        let aspect = match kind {
            ItemKind::Get => Aspect::Errand,
            ItemKind::Ask => Aspect::Answer,
            ItemKind::Avoid => Aspect::Condition,
        };
        let (text, keywords) = (text.to_owned(), Keywords::of_phrase(text));
        self.items.push(Item { kind, aspect, text, is_dropped: false, keywords, claim: None });
    }
}
