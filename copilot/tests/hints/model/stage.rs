//! A call with a model whose answers a test gives by hand.

use std::time::Duration;

use ghost_copilot::call::{
    Call, Command, Event, Input, Mode, NoticeKind, Opening, Output, Record, Settings, Side, View,
};
use ghost_copilot::model::{Completion, ModelPrompt, ModelReply, Question};
use ghost_copilot::{HintKind, Speaker, Summary};
use serde_json::{Value, json};

pub struct Stage {
    call: Call,
    now: Duration,
    turns: u64,
    pub log: Vec<Record>,
    pub asked: Vec<ModelPrompt>,
}

pub fn settings() -> Settings {
    Settings { model_timeout: Some(Duration::from_millis(2500)), ..Settings::default() }
}

/// An answer about a turn. Each clause is its turn, its first words and its act.
pub fn reading(clauses: &[(usize, &str, &str)], hint: Option<(&str, &str)>) -> Value {
    let clause = |&(turn, begins, act): &(usize, &str, &str)| json!({ "turn": turn, "begins": begins, "acts": [act] });
    json!({
        "clauses": clauses.iter().map(clause).collect::<Value>(),
        "hint": hint.map(|(kind, text)| json!({ "kind": kind, "text": text })),
    })
}

impl Stage {
    /// The model has answered about the goal at once.
    pub fn new(goal: &str) -> Self {
        let mut stage = Self::ringing(goal, settings());
        stage.answer(json!({ "items": [] }));
        stage
    }

    pub fn ringing(goal: &str, settings: Settings) -> Self {
        let opening = Opening {
            mode: Mode::Web,
            goal: goal.to_owned(),
            today: Some(jiff::civil::date(2027, 3, 8)),
            callee_label: None,
            incoming: false,
            voice_stack: String::new(),
        };
        let call = Call::new(opening, "", settings).unwrap();
        let mut stage =
            Self { call, now: Duration::ZERO, turns: 0, log: Vec::new(), asked: Vec::new() };
        Side::BOTH.into_iter().for_each(|side| _ = stage.tell(Input::Page { side, present: true }));
        stage
    }

    pub fn they(&mut self, text: &str) -> &mut Self {
        self.speak(Speaker::Them, text)
    }

    pub fn you(&mut self, text: &str) -> &mut Self {
        self.speak(Speaker::You, text)
    }

    /// Answers the latest question.
    pub fn answer(&mut self, answer: Value) -> &mut Self {
        let text = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
        self.reply(Ok(Completion { text, input_tokens: 100, output_tokens: 10 }))
    }

    pub fn reply(&mut self, result: Result<Completion, String>) -> &mut Self {
        let question = self.asked.last().unwrap().question;
        self.tell(Input::ModelAnswered(ModelReply { question, result }))
    }

    pub fn wait(&mut self, milliseconds: u64) -> &mut Self {
        let until = self.now + Duration::from_millis(milliseconds);
        while let Some(due) = self.call.poll_timeout().filter(|due| *due <= until) {
            self.now = due.max(self.now);
            self.call.handle_timeout(self.now);
            self.drain();
        }
        self.now = until;
        self
    }

    pub fn crash(&mut self) -> &mut Self {
        self.call = Call::recover(&self.log, settings(), self.now).unwrap();
        Side::BOTH.into_iter().for_each(|side| _ = self.tell(Input::Page { side, present: true }));
        self
    }

    pub fn hang_up(&mut self) -> &mut Self {
        self.call.handle_command(Command::HangUp, self.now).unwrap();
        self.tell(Input::Flushed)
    }

    pub fn tell(&mut self, input: Input) -> &mut Self {
        self.call.handle_input(input, self.now);
        self.drain();
        self
    }

    pub fn view(&self) -> View {
        View::of(&self.log).unwrap()
    }

    pub fn summary(&self) -> Summary {
        let is_summary = |record: &&Record| matches!(record.event, Event::Summary { .. });
        assert_eq!(self.log.iter().filter(is_summary).count(), 1);
        self.view().summary.unwrap()
    }

    pub fn kinds(&self) -> Vec<HintKind> {
        self.view().hints.iter().map(|hint| hint.kind).collect()
    }

    pub fn questions(&self) -> Vec<Question> {
        self.asked.iter().map(|prompt| prompt.question).collect()
    }

    pub fn notices(&self) -> Vec<String> {
        let notices = self.view().notices.into_iter();
        notices.filter(|it| it.kind == NoticeKind::Model).map(|it| it.text).collect()
    }

    fn speak(&mut self, speaker: Speaker, text: &str) -> &mut Self {
        let began = self.now;
        self.wait(5000).turns += 1;
        let (utterance, text, ended) = (self.turns, text.to_owned(), self.now);
        self.tell(Input::Heard { utterance, speaker, text, doubtful: Vec::new(), began, ended })
    }

    fn drain(&mut self) {
        while let Some(output) = self.call.poll_output() {
            match output {
                Output::Publish(record) => self.log.push(record),
                Output::AskModel(prompt) => self.asked.push(prompt),
                _ => {}
            }
        }
    }
}
