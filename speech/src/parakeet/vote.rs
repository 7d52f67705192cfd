//! Choosing among the readings of an utterance, and how far they agree on each word.

use super::search::Reading;
use crate::Transcript;
use crate::agreement::{agreement, has_number, is_digit, says_the_same};

/// With a smaller share of the vote, the likeliest words are no more than a guess.
const LEAST_SHARE: f32 = 0.05;
/// A word with less of the vote is in doubt, if the first hearing bears it out and if not.
const SURE_IF_AGREED: f32 = 0.3;
const SURE_IF_DISPUTED: f32 = 0.9;
/// A shorter list of digits may be a choice: "two, three days".
const LEAST_DIGITS: usize = 4;

/// Texts that differ in more than spelling, each with its weight.
#[derive(Default)]
pub struct Vote(Vec<(String, f32)>);

impl Vote {
    /// Shares `weight` among the readings of one search, which come likeliest first.
    pub fn add(&mut self, readings: Vec<Reading>, weight: f32) {
        let top = readings.first().map_or(0.0, |reading| reading.score);
        let total: f32 = readings.iter().map(|reading| (reading.score - top).exp()).sum();
        for Reading { text, score } in readings {
            let share = weight * (score - top).exp() / total;
            match self.0.iter_mut().find(|(known, _)| says_the_same(known, &text)) {
                Some((_, weight)) => *weight += share,
                None => self.0.push((text, share)),
            }
        }
    }

    /// The likeliest text that has words, and its share of the vote.
    pub fn winner(&self) -> Option<(&str, f32)> {
        let worded = self.0.iter().filter(|(text, _)| text.contains(char::is_alphanumeric));
        let (text, weight) = worded.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((text, weight / self.total()))
    }

    pub fn transcript(&self, first_hearing: &str) -> Option<Transcript> {
        let (text, confidence) = self.winner().filter(|&(_, share)| share >= LEAST_SHARE)?;
        let text = tidied(self.without_afterthought(text, first_hearing).unwrap_or(text));
        let doubtful = self.doubtful(&text, first_hearing);
        Some(Transcript { text, confidence, doubtful, language: None })
    }

    /// The model may go on from where the audio stops, with an "and" or a "yes". This is the reading
    /// without that last word, if there is one and the first hearing had just that.
    fn without_afterthought(&self, text: &str, first_hearing: &str) -> Option<&str> {
        let (rest, last) = text.rsplit_once(' ')?;
        if has_number(last) || first_hearing.is_empty() || !says_the_same(rest, first_hearing) {
            return None;
        }
        let least = LEAST_SHARE * self.total();
        let mut likely = self.0.iter().filter(|(_, weight)| *weight >= least);
        let (shorter, _) = likely.find(|(other, _)| says_the_same(other, rest))?;
        Some(shorter)
    }

    fn doubtful(&self, text: &str, first_hearing: &str) -> Vec<String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (mut shares, total) = (vec![0.0; words.len()], self.total());
        for (other, weight) in &self.0 {
            for (share, agrees) in shares.iter_mut().zip(agreement(text, other)) {
                *share += f32::from(agrees) * weight / total;
            }
        }
        let agreed = agreement(text, first_hearing);
        let is_unsure =
            |at: usize| shares[at] < if agreed[at] { SURE_IF_AGREED } else { SURE_IF_DISPUTED };
        // An unclear word beside a number may be a part of it, as "size" is in "six size one".
        let is_beside_unclear = |at: usize| {
            let mut beside = at.saturating_sub(1)..words.len().min(at + 2);
            has_number(words[at]) && beside.any(|at| is_unsure(at) && !has_number(words[at]))
        };
        let doubtful = (0..words.len()).filter(|&at| is_unsure(at) || is_beside_unclear(at));
        doubtful.map(|at| words[at].to_owned()).collect()
    }

    fn total(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }
}

/// Begins with a capital, which after its context it may lack. Loses the commas of "two, two, five,
/// one", since a comma among digits is read as the end of a group.
fn tidied(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    let in_list = |a: &&str, b: &&str| a.ends_with(',') && is_digit(a) && is_digit(b);
    let lists = words.chunk_by(in_list).map(|list| match list.len() {
        LEAST_DIGITS.. => list.join(" ").replace(", ", " "),
        _ => list.join(" "),
    });
    let text = lists.collect::<Vec<_>>().join(" ");
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(readings: &[(&str, f32)], first_hearing: &str) -> Option<(String, String)> {
        let reading =
            |&(text, share): &(&str, f32)| Reading { text: text.into(), score: share.ln() };
        let mut vote = Vote::default();
        vote.add(readings.iter().map(reading).collect(), 1.0);
        vote.transcript(first_hearing).map(|it| (it.text, it.doubtful.join(" ")))
    }

    #[test]
    fn spellings_of_one_number_vote_together() {
        let readings = [("It is $15.", 0.4), ("it is fifty dollars.", 0.35), ("It is $50", 0.25)];
        let (text, doubtful) = heard(&readings, "It is $50.").unwrap();
        assert_eq!((&*text, &*doubtful), ("It is fifty dollars.", ""));
    }

    #[test]
    fn a_close_vote_is_in_doubt_only_if_the_first_hearing_differs() {
        let close = [("It is sixty five.", 0.8), ("It is fifty five.", 0.2)];
        assert_eq!(heard(&close, "It is $65.").unwrap().1, "");
        assert_eq!(heard(&close, "It is $55.").unwrap().1, "sixty five.");
        assert_eq!(heard(&[("It is sixty five.", 1.0)], "It is $55.").unwrap().1, "");
    }

    #[test]
    fn an_unclear_word_puts_the_digits_beside_it_in_doubt() {
        let readings = [("Two six size one", 0.6), ("Two six sigh one", 0.4)];
        assert_eq!(heard(&readings, "2651").unwrap().1, "six size one");
    }

    #[test]
    fn only_commas_that_group_digits_are_kept() {
        assert_eq!(tidied("it's two, two, 5, one, thanks"), "It's two two 5 one, thanks");
        for kept in ["Four one, four one, four one, four one.", "Two, three days."] {
            assert_eq!(tidied(kept), kept);
        }
    }

    #[test]
    fn a_last_word_that_only_some_readings_have_needs_the_first_hearing() {
        let readings = [("The sixth, yes.", 0.7), ("The sixth.", 0.3)];
        assert_eq!(heard(&readings, "The 6th.").unwrap().0, "The sixth.");
        assert_eq!(heard(&readings, "The 6th, yes.").unwrap().0, "The sixth, yes.");
        assert_eq!(heard(&readings[..1], "The 6th.").unwrap().0, "The sixth, yes.");
        let readings = [("Press one, and", 0.6), ("Press one.", 0.4)];
        assert_eq!(heard(&readings, "Press 1.").unwrap().0, "Press one.");
    }

    #[test]
    fn a_mere_guess_is_no_transcript() {
        assert_eq!(heard(&[("", 0.97), ("Yeah.", 0.03)], "Four."), None);
    }
}
