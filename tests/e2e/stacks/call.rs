//! A phone call on a fake provider, which keeps track of what its transcript should be.

use ghost_speech::Audio;
use serde_json::Value;

use super::fake::{Fake, Provider, Trouble, phrase};
use crate::support::{Line, Rig};

const GOAL: &str = "book a table at Luigi's for Dana Okafor on Friday 8pm, budget $80";
/// Each is one breath, and none earns a hint.
const LINES: [&str; 12] = [
    "Let me open the diary for you.",
    "The computer is a little slow today.",
    "We have a lovely garden at the back.",
    "My colleague has just walked in.",
    "The kitchen was painted in the spring.",
    "Most people like the window.",
    "There is a car park round the corner.",
    "The chef makes the bread himself.",
    "It has been a very busy morning here.",
    "The river is a short walk away.",
    "Our wine comes from a small farm.",
    "Dogs are welcome in the bar.",
];

pub struct Call {
    pub fake: Fake,
    pub rig: Rig,
    pub line: Line,
    expected: Vec<String>,
    lines_used: usize,
}

impl Call {
    pub async fn on(provider: Provider) -> Self {
        Self::with(Fake::start(provider).await, &[]).await
    }

    pub async fn with_local_models(provider: Provider) -> Self {
        let mut rig = Rig::configured().await;
        rig.ghost.real().await;
        Self::in_rig(rig, Fake::start(provider).await, &[("GHOST_MODELS_DIR", "")]).await
    }

    pub async fn with(fake: Fake, env: &[(&str, &str)]) -> Self {
        Self::in_rig(Rig::configured().await, fake, env).await
    }

    async fn in_rig(mut rig: Rig, fake: Fake, env: &[(&str, &str)]) -> Self {
        fake.serve(&mut rig.ghost);
        for (name, value) in env {
            rig.ghost.set(name, value);
        }
        rig.serve().await;
        let line = rig.connect(GOAL).await;
        Self { fake, rig, line, expected: Vec::new(), lines_used: 0 }
    }

    pub fn next_line(&mut self) -> &'static str {
        self.lines_used += 1;
        LINES[self.lines_used % LINES.len()]
    }

    /// They say `text`, and pause for long enough to end their turn.
    pub async fn speak(&self, text: &str) {
        let Audio { rate, mut samples } = phrase(text).await;
        samples.resize(samples.len() + rate as usize * 7 / 10, 0);
        self.line.them.speak(&samples).await;
    }

    /// They say `text`, and it is the next turn.
    pub async fn say(&mut self, text: &str) {
        self.speak(text).await;
        self.expect(text).await;
    }

    pub async fn expect(&mut self, text: &str) {
        assert_eq!(self.next_turn().await, text, "{}", self.rig.ghost.log());
        self.expected.push(text.to_owned());
    }

    /// Their next line is transcribed whole, once, in spite of `troubles`.
    pub async fn survive(&mut self, troubles: &[Trouble]) {
        troubles.iter().for_each(|&trouble| self.fake.once(trouble));
        let line = self.next_line();
        self.say(line).await;
        self.fake.verify("");
    }

    /// They say something about the garden, which the local model must hear.
    pub async fn say_to_local_model(&mut self) {
        self.speak(LINES[2]).await;
        let heard = self.next_turn().await;
        assert!(heard.to_lowercase().contains("garden"), "{heard}");
        self.expected.push(heard);
    }

    /// They hang up as the last syllable of `text` ends.
    pub async fn hang_up_after(&self, text: &str) {
        self.line.them.speak(&phrase(text).await.samples).await;
        self.line.them.hang_up();
    }

    /// The summary, and every notice of this kind.
    pub async fn finish(&self, notices: &str) -> (Value, Vec<String>) {
        self.line.them.hang_up();
        let summary = self.rig.finish().await;
        let log = self.rig.ghost.log();
        self.fake.verify(&log);
        assert!(!self.expected.iter().any(|line| log.contains(line)), "{log}");
        let events = self.rig.ghost.events_until(|event| event["type"] == "summary").await;
        let told = events.iter().filter(|it| it["type"] == "notice" && it["kind"] == notices);
        (summary, told.map(|notice| notice["text"].as_str().unwrap().to_owned()).collect())
    }

    async fn next_turn(&self) -> String {
        let is_next = |it: &Value| it["type"] == "turn" && it["index"] == self.expected.len();
        let turn = self.rig.ghost.events_until(is_next).await.pop().unwrap();
        turn["text"].as_str().unwrap().to_owned()
    }
}
