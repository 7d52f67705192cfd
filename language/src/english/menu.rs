//! Phone menus: "for billing, press two" and "press two for billing".

use super::numbers::below_hundred;
use super::text::{Pause, Text};
use crate::goal::Purpose;
use crate::line::MenuOption;
use crate::reading::Cue;

pub fn menu_options(text: &Text) -> Vec<MenuOption> {
    let key = |at: usize| {
        let name = text.skip_any(at, &["press or say", "say or press", "press", "dial"])?;
        let key = match text.at(name) {
            "star" => "*".to_owned(),
            "pound" | "hash" => "#".to_owned(),
            _ => below_hundred(text, name).filter(|&(key, _)| key < 10)?.0.to_string(),
        };
        (text.before(at) != "or" || text.at(at.saturating_sub(2)) != "say")
            .then_some((at..name + 1, key))
    };
    let keys: Vec<_> = (0..text.words.len()).filter_map(key).collect();
    let opens_label = |at: usize| matches!(text.at(at), "for" | "to" | "if");
    let key_comes_first = keys.first().is_some_and(|(words, _)| {
        let lead = text.stretch(words.start, Pause::Stop).start..words.start;
        let ends_on_label = keys.last().is_some_and(|(last, _)| {
            opens_label(last.end) && text.words[last.end].pause == Pause::None
        });
        opens_label(words.end)
            && text.words[words.end].pause != Pause::Stop
            && (ends_on_label || !lead.into_iter().any(opens_label))
    });
    let options = keys.iter().enumerate().map(|(index, (words, key))| {
        let sentence = text.stretch(words.start, Pause::Stop);
        let mut label = if key_comes_first {
            words.end
                ..keys.get(index + 1).map_or(sentence.end, |(next, _)| next.start.min(sentence.end))
        } else {
            let previous = index.checked_sub(1).map_or(0, |previous| keys[previous].0.end);
            previous.max(sentence.start).min(words.start)..words.start
        };
        label.start = label
            .clone()
            .find(|&at| opens_label(at) && !text.is(at.saturating_sub(1), Cue::Pleasantry))
            .unwrap_or(label.start);
        let has = |cue| label.clone().any(|at| text.is(at, cue));
        let purposes: Vec<Purpose> = Purpose::CUES
            .iter()
            .filter(|(cue, _)| has(*cue))
            .map(|&(_, purpose)| purpose)
            .collect();
        MenuOption {
            key: key.clone(),
            label: text
                .raw(label.clone())
                .trim_end_matches("please")
                .trim_end_matches([' ', ','])
                .to_lowercase(),
            keywords: text.stems(label.clone()),
            purposes,
            is_operator: has(Cue::Operator),
        }
    });
    options.collect()
}
