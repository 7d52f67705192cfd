//! One turn, parsed.

use std::ops::Range;

use super::cue::{self, Cue, Topic};
use super::figure::{self, Figure, is_filler};
use super::token::{self, Gap, Kind, Token};
use super::vocabulary::{COPULAS, Words, is_ordinary};

/// How many words to each side of a cue can change what it means.
const CUE_REACH: usize = 8;

pub(super) struct Utterance<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    pub cues: Vec<Cue>,
    pub figures: Vec<Figure>,
    pub is_question: bool,
}

impl<'a> Utterance<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut tokens = token::tokenise(text);
        let cues = cue::find(&tokens);
        for cue in &cues {
            // The "six" of "six digit code" is no figure.
            tokens[cue.tokens.clone()].iter_mut().for_each(|token| token.kind = Kind::Word);
        }
        for at in 1..tokens.len().saturating_sub(1) {
            // Nor is the "four" of "next four, 1736".
            let counts =
                matches!(&*tokens[at - 1].word, "first" | "second" | "third" | "next" | "of")
                    && matches!(&*tokens[at].word, "four" | "eight")
                    && matches!(tokens[at + 1].kind, Kind::Written | Kind::Word);
            if counts {
                tokens[at].kind = Kind::Word;
            }
        }
        let figures = figure::find(text, &tokens);
        Self { text, tokens, cues, figures, is_question: text.trim_end().ends_with('?') }
    }

    pub fn span(&self, run: &Range<usize>) -> Range<usize> {
        token::span(&self.tokens, run)
    }

    pub fn mentions(&self, topic: Topic) -> bool {
        self.cues.iter().any(|cue| cue.topic == topic)
    }

    pub fn has_any(&self, words: &Words) -> bool {
        self.tokens.iter().any(|token| words.has(&token.word))
    }

    /// How far the turn moves the call on: "mm-hmm" and "hang on" hardly do.
    pub fn weight(&self) -> u8 {
        let telling = |token: &&Token| {
            token.kind == Kind::Word && !is_ordinary(&token.word) && !is_filler(&token.word)
        };
        if self.tokens.iter().filter(telling).count() > 2 { 3 } else { 1 }
    }

    /// The cues that end at or before this token.
    pub fn cues_before(&self, at: usize) -> &[Cue] {
        &self.cues[..self.cues.partition_point(|cue| cue.tokens.end <= at)]
    }

    pub fn cue_at(&self, at: usize) -> Option<&Cue> {
        self.cues.get(self.cues_before(at).len()).filter(|cue| cue.tokens.start <= at)
    }

    /// The cue that names what ends at this token: "825 on the back", "4821 is my PIN".
    pub fn cue_naming(&self, end: usize) -> Option<&Cue> {
        static LINKS: Words = Words::new("that thats my the your our for as mi su el mein meine");
        let cue = self.cues.get(self.cues_before(end).len())?;
        let between = self.tokens.get(end..cue.tokens.start).filter(|words| words.len() <= 4)?;
        let first = &self.tokens[cue.tokens.start];
        let is_link = |token: &Token| COPULAS.has(&token.word) || LINKS.has(&token.word);
        let is_named = (between.len() > 1 || matches!(&*first.word, "my" | "on"))
            && between.iter().any(|it| COPULAS.has(&it.word) || matches!(&*it.word, "for" | "as"))
            || between.is_empty() && matches!(&*first.word, "on" | "from" | "por" | "auf" | "al");
        // In "4821, my account is 5" the cue has a value of its own.
        let has_value = self.tokens.get(cue.tokens.end).is_some_and(|next| {
            !next.opens_clause() && (COPULAS.has(&next.word) || next.kind != Kind::Word)
        });
        (is_named && !has_value && between.iter().all(is_link)).then_some(cue)
    }

    /// Whether the cue only talks about a secret: "never share your PIN", "I reset my password".
    pub fn is_mere_mention(&self, cue: &Cue) -> bool {
        static MENTIONING: Words = Words::new(
            "never dont wont not nobody cant reset resetting change changed changing forgot
             forgotten lost locked why nunca olvide olvidado cambiar nie niemals nicht vergessen",
        );
        let before = (1..=cue.tokens.start).rev().take_while(|&at| !self.tokens[at].opens_clause());
        let before = before.take(CUE_REACH).map(|at| &self.tokens[at - 1]);
        let after = self.tokens.get(cue.tokens.end).filter(|next| !next.opens_clause());
        before.chain(after.filter(|it| it.word != "not")).any(|token| MENTIONING.has(&token.word))
    }

    /// Whether nothing stronger than `gap` parts these tokens, which must be near each other.
    pub fn is_unbroken(&self, run: Range<usize>, gap: Gap) -> bool {
        run.len() <= 2 * CUE_REACH && self.tokens[run].iter().skip(1).all(|it| it.gap <= gap)
    }
}
