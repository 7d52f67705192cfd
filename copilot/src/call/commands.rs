//! What the user can ask of a call in progress, from any surface or the handset's keys.

use std::str::FromStr;
use std::time::Duration;

use super::transport::Transport;
use super::voice::{Cue, Urgency};
use super::{Call, EndReason, Event, Hint, Mode, Prompt, State, Switches, UserScript};

/// About half a minute of speech, in which neither person can be heard.
const MAX_INTERVENTION_CHARS: usize = 500;
/// Twilio's own limit.
const MAX_DIGITS: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// Whisper the hint with this number, or the latest.
    Speak(Option<usize>),
    Hint,
    HangUp,
    /// The other party hung up from their page.
    TheyHungUp,
    Extend,
    Press(Digits),
    Note(String),
    Intervene(bool),
    Say(String),
    Hush(bool),
    Pause(bool),
    Earpiece(bool),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("That call has ended.")]
    Ended,
    #[error("The call is not connected yet.")]
    NotLive,
    #[error("There is no hint to speak yet. `hint` asks for one.")]
    NoHint,
    #[error("This call has no hint {0}. `log` lists its hints.")]
    NoSuchHint(usize),
    #[error("This call has had all of its {0} hints.")]
    HintCap(usize),
    #[error("Whispers are off. Set `whisper` to auto or tap.")]
    WhispersOff,
    #[error("In a room they would hear a whisper. Say on the page that you wear an earpiece.")]
    NoEarpiece,
    #[error("Ghost may not speak to them. The owner can allow it with `intervene allow`.")]
    NoConsent,
    #[error("Ghost cannot speak into a call that it only overhears in a room.")]
    RoomIntervention,
    #[error("Give Ghost something to say, in at most {MAX_INTERVENTION_CHARS} characters.")]
    Message,
    #[error("Ghost has not finished speaking. Try again in a moment.")]
    StillSpeaking,
    #[error("Only a phone call has a keypad.")]
    NoKeypad,
    #[error("Give up to {MAX_DIGITS} keys: 0 to 9, * and #, or w for a short wait.")]
    Digits,
    #[error("{0}")]
    Note(String),
}

/// Keys for the other party's phone menu. They may be a PIN, so they do not print.
#[derive(Clone, PartialEq, Eq)]
pub struct Digits(String);

impl Digits {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// No key, or wait, takes more than a second to play.
    pub(super) fn duration(&self) -> Duration {
        Duration::from_secs(self.0.len() as u64)
    }
}

impl FromStr for Digits {
    type Err = Refusal;

    fn from_str(typed: &str) -> Result<Self, Refusal> {
        let is_separator = |c: char| c.is_whitespace() || "-.,()".contains(c);
        let keys: String = typed.chars().filter(|&c| !is_separator(c)).collect();
        let is_key = |c: char| c.is_ascii_digit() || "*#wW".contains(c);
        if !(1..=MAX_DIGITS).contains(&keys.len()) || !keys.chars().all(is_key) {
            return Err(Refusal::Digits);
        }
        Ok(Self(keys))
    }
}

impl std::fmt::Debug for Digits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Digits({} keys)", self.0.len())
    }
}

impl Call {
    /// Carries out a command. Those about a hint answer with it.
    pub fn handle_command(
        &mut self,
        command: Command,
        now: Duration,
    ) -> Result<Option<Hint>, Refusal> {
        self.cx.advance(now);
        let result = self.obey(command);
        self.settle();
        result
    }

    /// The private menu behind `*`. The user is out of the conference, so answers are simply said.
    pub(super) fn answer_menu(&mut self, prompt: Prompt) -> UserScript {
        let done = |words: &str| words.to_owned();
        let answer = match prompt {
            Prompt::Menu(key) => match key.as_str() {
                "1" => self.coach.hint(None).map(|hint| hint.cue.clone()).ok_or(Refusal::NoHint),
                "2" => self.coach.hint_on_request(&mut self.cx).map(|hint| hint.cue),
                "3" if self.cx.switches.hushed => {
                    self.obey(Command::Hush(false)).map(|_| done("Whispers on."))
                }
                "3" => self.obey(Command::Hush(true)).map(|_| done("Hushed.")),
                "4" => self.obey(Command::Extend).map(|_| done("Extended.")),
                "5" => return UserScript::AskForDigits,
                _ => Ok(String::new()),
            },
            Prompt::Digits(keys) if !keys.is_empty() => (keys.parse())
                .and_then(|digits| self.obey(Command::Press(digits)))
                .map(|_| String::new()),
            Prompt::Digits(_) | Prompt::Answered | Prompt::Accept(_) => Ok(String::new()),
        };
        let say = answer.unwrap_or_else(|refusal| match refusal {
            Refusal::NoHint => done("No hint yet."),
            other => other.to_string(),
        });
        UserScript::Rejoin { say: Some(say).filter(|say| !say.is_empty()) }
    }

    fn obey(&mut self, command: Command) -> Result<Option<Hint>, Refusal> {
        if self.state == State::Ended {
            return if command == Command::HangUp { Ok(None) } else { Err(Refusal::Ended) };
        }
        match command {
            Command::Speak(id) => return self.speak(id).map(Some),
            Command::Hint => return self.coach.hint_on_request(&mut self.cx).map(Some),
            Command::HangUp => match &mut self.transport {
                Transport::Phone(phone) => phone.hang_up(&mut self.cx),
                Transport::Pages(_) => self.end(EndReason::Hangup.into()),
            },
            Command::TheyHungUp => self.end(EndReason::TheyHungUp.into()),
            Command::Extend => self.limits.extend(&mut self.cx),
            Command::Press(digits) => self.press(digits)?,
            Command::Note(text) => self.coach.note(&text, &mut self.cx)?,
            Command::Say(message) => self.say(&message)?,
            Command::Intervene(true) if self.cx.mode == Mode::Room => {
                return Err(Refusal::RoomIntervention);
            }
            Command::Intervene(intervene) => {
                self.switch(Switches { intervene, ..self.cx.switches })
            }
            Command::Hush(hushed) => self.switch(Switches { hushed, ..self.cx.switches }),
            Command::Pause(paused) => self.switch(Switches { paused, ..self.cx.switches }),
            Command::Earpiece(earpiece) => self.switch(Switches { earpiece, ..self.cx.switches }),
        }
        Ok(None)
    }

    fn speak(&mut self, id: Option<usize>) -> Result<Hint, Refusal> {
        let hint = self.coach.hint(id).filter(|hint| !hint.cue.is_empty());
        let hint = hint.cloned().ok_or(id.map_or(Refusal::NoHint, Refusal::NoSuchHint))?;
        self.require_live()?;
        if self.cx.mode == Mode::Room && !self.cx.switches.earpiece {
            return Err(Refusal::NoEarpiece);
        }
        if !self.cx.can_whisper() {
            return Err(Refusal::WhispersOff);
        }
        self.cx.cues.push(Cue { text: hint.cue.clone(), urgency: Urgency::Asked });
        Ok(hint)
    }

    fn say(&mut self, message: &str) -> Result<(), Refusal> {
        if self.cx.mode == Mode::Room {
            return Err(Refusal::RoomIntervention);
        }
        if !self.cx.switches.intervene {
            return Err(Refusal::NoConsent);
        }
        self.require_live()?;
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_INTERVENTION_CHARS).contains(&message.chars().count()) {
            return Err(Refusal::Message);
        }
        self.voice.intervene(&message, &mut self.cx)
    }

    fn press(&mut self, digits: Digits) -> Result<(), Refusal> {
        let Transport::Phone(phone) = &self.transport else { return Err(Refusal::NoKeypad) };
        self.require_live()?;
        phone.send_digits(digits, &mut self.cx);
        Ok(())
    }

    fn switch(&mut self, switches: Switches) {
        if std::mem::replace(&mut self.cx.switches, switches) != switches {
            self.cx.publish(Event::Switches(switches));
            // A page stops a whisper at once, which Twilio cannot.
            if self.cx.mode != Mode::Twilio && (switches.hushed || !self.cx.can_whisper()) {
                self.voice.cut_whisper();
            }
        }
    }

    fn require_live(&self) -> Result<(), Refusal> {
        if self.state == State::Live { Ok(()) } else { Err(Refusal::NotLive) }
    }
}
