//! A model's reading of a call that is over, from its log.

use ghost_policy::Redactor;

use crate::call::{Call, Record, Settings, View};
use crate::model::trust::Lapse;
use crate::model::{ModelPrompt, Question};
use crate::{Advisor, Closing, Summary};

pub struct Rereading {
    advisor: Advisor,
    embedded: Summary,
    prompt: ModelPrompt,
    user_name: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RereadError {
    #[error("the call has no summary yet; try again once it has ended")]
    NotOver,
    #[error("no words of the call were kept; `store_transcripts` was off, or nobody spoke")]
    NoWords,
    #[error("the call is too long for a model to read at once")]
    TooLong,
    #[error("the call looked like a scam, and a model may not overrule that")]
    Scam,
    #[error(transparent)]
    Lapse(#[from] Lapse),
}

impl Rereading {
    pub fn of(log: &[Record], settings: Settings) -> Result<Self, RereadError> {
        let first = View::of(log).and_then(|view| view.summary).ok_or(RereadError::NotOver)?;
        let user_name = settings.user_name.clone();
        let call = Call::recover(log, settings, Default::default());
        let advisor = call.map_err(|_| RereadError::NoWords)?.advisor().clone();
        let Summary { duration_s, end_reason, gaps, .. } = first;
        let closing = Closing { duration_s, end_reason, gaps, user_name: user_name.clone() };
        // What is stored has been redacted already.
        let prompt = advisor.summary_prompt(&Redactor::default())?;
        Ok(Self { embedded: advisor.summary(closing), advisor, prompt, user_name })
    }

    pub fn prompt(&self) -> &ModelPrompt {
        &self.prompt
    }

    pub fn summary(&self, answer: &str) -> Result<Summary, RereadError> {
        Ok(self.advisor.review(answer, &self.embedded, self.user_name.as_deref())?)
    }
}

impl Advisor {
    pub(crate) fn summary_prompt(&self, redactor: &Redactor) -> Result<ModelPrompt, RereadError> {
        /// Some three hours of talk.
        const MAX_BYTES: usize = 200_000;

        if self.turns.is_empty() {
            return Err(RereadError::NoWords);
        }
        if self.state.ledger.fraud.is_some() {
            return Err(RereadError::Scam);
        }
        if (0..self.turns.len()).any(|index| self.addresses_assistant(index)) {
            return Err(Lapse::Addressed.into());
        }
        let prompt = self.prompt(Question::Summary, redactor);
        (prompt.user.len() <= MAX_BYTES).then_some(prompt).ok_or(RereadError::TooLong)
    }
}
