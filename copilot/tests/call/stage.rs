//! A connected phone call to act scenes on. Twilio and the synthesiser behave perfectly.

use std::time::Duration;

use ghost_copilot::call::{
    Audience, Call, Command, DialResult, Event, FarScript, Hint, Input, LegReport, LegStatus, Mode,
    NoticeKind, Opening, Output, PhoneInput, PhoneOutput, Prompt, Record, Refusal, Settings, Side,
    Speech, UserScript, View,
};
use ghost_copilot::{Speaker, Summary};

const SPEECH_LENGTH: Duration = Duration::from_secs(1);

pub struct Stage {
    pub call: Call,
    pub now: Duration,
    pub log: Vec<Record>,
    /// What was played, and at which second.
    pub played: Vec<(u64, Speech)>,
    /// What was to be synthesised ahead, and at which second.
    pub presynthesised: Vec<(u64, String)>,
    pub phoned: Vec<PhoneOutput>,
    /// Whether the end of each playback is reported, and as confirmed.
    pub playback_report: Option<bool>,
    pub keeps_words: bool,
    settings: Settings,
    due: Vec<(Duration, Input)>,
    utterances: u64,
}

pub fn opening(goal: &str, incoming: bool) -> Opening {
    Opening {
        mode: Mode::Twilio,
        goal: goal.to_owned(),
        today: None,
        callee_label: None,
        incoming,
        voice_stack: "local".to_owned(),
    }
}

/// A text, and its doubtful words: those written after a `~`.
pub fn marked(text: &str) -> (String, Vec<String>) {
    let doubtful = text.split_whitespace().filter_map(|word| word.strip_prefix('~'));
    (text.replace('~', ""), doubtful.map(str::to_owned).collect())
}

impl Stage {
    pub fn new(goal: &str) -> Self {
        Self::with(goal, Settings::default())
    }

    pub fn with(goal: &str, settings: Settings) -> Self {
        let now = Duration::ZERO;
        let mut stage = Self {
            call: Call::new(opening(goal, false), "", settings.clone()).unwrap(),
            now,
            log: Vec::new(),
            played: Vec::new(),
            presynthesised: Vec::new(),
            phoned: Vec::new(),
            playback_report: Some(true),
            keeps_words: true,
            settings,
            due: Vec::new(),
            utterances: 0,
        };
        stage.drain();
        let script = stage.call.script_for_user("you", Prompt::Accept("1".into()), now);
        let UserScript::Join { ticket: yours, .. } = script else { panic!("{script:?}") };
        stage.tell(Input::Phone(PhoneInput::InConference(Side::You)));
        let script = stage.call.script_for_far("them", now);
        let FarScript::Join { ticket: theirs, .. } = script else { panic!("{script:?}") };
        assert!(stage.call.handle_stream(yours, "you", now));
        assert!(stage.call.handle_stream(theirs, "them", now));
        stage.tell(Input::Phone(PhoneInput::InConference(Side::Them)));
        stage
    }

    /// They speak for `seconds`, and are transcribed the moment they stop.
    pub fn they(&mut self, seconds: u64, text: &str) -> &mut Self {
        self.speak(Side::Them, Speaker::Them, seconds, text)
    }

    pub fn you(&mut self, seconds: u64, text: &str) -> &mut Self {
        self.speak(Side::You, Speaker::You, seconds, text)
    }

    pub fn wait(&mut self, seconds: u64) -> &mut Self {
        let until = self.now + Duration::from_secs(seconds);
        loop {
            self.due.sort_by_key(|(at, _)| *at);
            let (input_at, timer_at) =
                (self.due.first().map(|due| due.0), self.call.poll_timeout());
            let Some(next) = input_at.into_iter().chain(timer_at).min().filter(|at| *at <= until)
            else {
                self.now = until;
                return self;
            };
            self.now = self.now.max(next);
            if input_at == Some(next) {
                self.call.handle_input(self.due.remove(0).1, self.now);
            } else {
                self.call.handle_timeout(self.now);
            }
            self.drain();
        }
    }

    pub fn tell(&mut self, input: Input) -> &mut Self {
        self.call.handle_input(input, self.now);
        self.drain();
        self.wait(0)
    }

    pub fn music(&mut self, seconds: u64) -> &mut Self {
        self.tell(Input::Music { playing: true })
            .wait(seconds)
            .tell(Input::Music { playing: false })
    }

    pub fn command(&mut self, command: Command) -> Result<Option<Hint>, Refusal> {
        let result = self.call.handle_command(command, self.now);
        self.drain();
        self.wait(0);
        result
    }

    /// The gateway is killed, and another takes the call up this much later.
    pub fn crash(&mut self, seconds: u64) -> &mut Self {
        // Unless a test has said otherwise, nothing was waiting for its transcript.
        let last = self.log.last().unwrap();
        if !matches!(last.event, Event::Checkpoint { .. }) {
            let at = Duration::from_secs_f64(last.at);
            self.call.handle_input(Input::HeardUntil(at), at);
            self.drain();
        }
        self.now += Duration::from_secs(seconds);
        self.due.clear();
        let stored: Vec<Record> = (self
            .log
            .iter()
            .filter_map(|record| record.for_storage(self.keeps_words)))
        .map(|record| serde_json::from_str(&serde_json::to_string(&record).unwrap()).unwrap())
        .collect();
        self.call = Call::recover(&stored, self.settings.clone(), self.now).unwrap();
        self.drain();
        self.wait(0)
    }

    pub fn hang_up(&mut self) -> Summary {
        let report = LegReport {
            sid: "them".into(),
            status: LegStatus::Completed,
            lasted: None,
            failure: None,
        };
        self.tell(Input::Phone(PhoneInput::Leg { side: Side::Them, report }));
        assert!(self.call.is_complete());
        self.view().summary.unwrap()
    }

    pub fn view(&self) -> View {
        View::of(&self.log).unwrap()
    }

    /// The second at which each hint came.
    pub fn hint_times(&self) -> Vec<u64> {
        self.view().hints.iter().map(|hint| hint.t as u64).collect()
    }

    pub fn notice_times(&self, kind: NoticeKind) -> Vec<u64> {
        let notices = self.view().notices;
        notices.iter().filter(|notice| notice.kind == kind).map(|notice| notice.t as u64).collect()
    }

    pub fn heard_by(&self, audience: Audience) -> Vec<&str> {
        let speeches = self.played.iter().map(|(_, speech)| speech);
        speeches.filter(|speech| speech.audience() == audience).map(Speech::text).collect()
    }

    pub fn events<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> Vec<T> {
        self.log.iter().filter_map(|record| pick(&record.event)).collect()
    }

    pub fn last_utterance(&self) -> u64 {
        self.utterances
    }

    fn speak(&mut self, side: Side, speaker: Speaker, seconds: u64, text: &str) -> &mut Self {
        let began = self.now;
        self.tell(Input::Talking { side, talking: true }).wait(seconds);
        self.utterances += 1;
        let (utterance, (text, doubtful), ended) = (self.utterances, marked(text), self.now);
        self.tell(Input::Heard { utterance, speaker, text, doubtful, began, ended });
        self.tell(Input::Talking { side, talking: false })
    }

    fn drain(&mut self) {
        while let Some(output) = self.call.poll_output() {
            let now = self.now;
            match output {
                Output::Publish(record) => self.log.push(record),
                Output::Phone(output) => self.telephone(output),
                Output::Synthesise(speech) => {
                    self.due
                        .push((now, Input::SpeechReady { id: speech.id(), length: SPEECH_LENGTH }));
                }
                Output::Play(speech) => {
                    let ended = |confirmed| Input::SpeechEnded { id: speech.id(), confirmed };
                    self.due
                        .extend(self.playback_report.map(|it| (now + SPEECH_LENGTH, ended(it))));
                    self.played.push((now.as_secs(), speech));
                }
                Output::Presynthesise(cue) => self.presynthesised.push((now.as_secs(), cue)),
                Output::Flush => self.due.push((now, Input::Flushed)),
                _ => {}
            }
        }
    }

    fn telephone(&mut self, output: PhoneOutput) {
        let answer = match &output {
            PhoneOutput::Dial { side, intent } => {
                self.log.push((**intent).clone());
                let result = DialResult::Placed { sid: side.name().to_owned() };
                Some(PhoneInput::Dialled { side: *side, result })
            }
            PhoneOutput::HangUp { side, .. } => Some(PhoneInput::Released(*side)),
            PhoneOutput::StartStream { sid, ticket, .. } => {
                assert!(self.call.handle_stream(*ticket, sid, self.now));
                None
            }
            _ => None,
        };
        if let Some(answer) = answer {
            self.call.handle_input(Input::Phone(answer), self.now);
        }
        self.phoned.push(output);
    }
}
