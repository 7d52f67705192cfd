//! The TwiML for each thing that a leg can be told to do.

use ghost_copilot::call::{Digits, FarScript, Side, Ticket, UserScript};
use ghost_twiml::{
    Beep, Conference, ConferenceEvent, Dial, Error, Gather, JitterBuffer, Key, Method, NeedsVerb,
    Play, Response, Stream, Track,
};

use super::Twilio;
use super::urls::{self, TOKEN_PARAMETER, conference_name, stream_name};
use crate::config::TwilioConfig;
use crate::store::CallId;

const ACCEPT_OUTGOING: &str = "Press 1 to place your call.";
const ACCEPT_INCOMING: &str = "Someone is calling you. Press 1 to take the call.";
/// It comes first, because the key press cuts off whatever is left to say.
const SPEAKER_WARNING: &str = "Ghost Call. Keep off speakerphone, or they may hear your hints.";
const KEYPAD_ADVICE: &str = "For their menus, press star, then 5.";
const GATEWAY_AWAY: &str =
    "Ghost is not answering. If you were on a call, stay on the line. If not, hang up.";
const MENU: &str = "1, repeat. 2, hint. 3, hush. 4, extend. 5, send keys.";
const ASK_FOR_DIGITS: &str = "Enter the keys, then press pound.";
const PLEASE_HOLD: &str = "Please hold while we connect your call.";
const TRANSCRIPTION_NOTICE: &str = "This call is transcribed by an A I assistant.";
const UNAVAILABLE: &str = "Sorry, nobody can take your call just now. Please try again later.";

/// A phone that screens calls answers by itself, and its owner may pick up 45 s later.
const ACCEPT_PROMPTS: usize = 6;
const ACCEPT_WAIT_S: u32 = 8;
/// Short, because the user hears nothing of the call meanwhile.
const MENU_WAIT_S: u32 = 3;
const DIGITS_WAIT_S: u32 = 5;
/// How many times `*` works without the gateway. Choosing anything from the menu renews them.
const INLINE_MENUS: usize = 8;

pub struct Documents<'a> {
    pub twilio: &'a Twilio,
    pub id: &'a CallId,
    /// Counts the documents that the private menu has led to, so that a repeated key can be told
    /// from a new one.
    pub serial: u32,
}

impl Documents<'_> {
    pub fn for_user(&self, script: &UserScript) -> Result<Response, Error> {
        Ok(match script {
            UserScript::AskToAccept { incoming } => {
                let prompt = if *incoming { ACCEPT_INCOMING } else { ACCEPT_OUTGOING };
                let TwilioConfig { star_menu, keypad_reaches, .. } = self.twilio.config;
                let advice = (star_menu && !keypad_reaches).then_some(KEYPAD_ADVICE);
                let words = [Some(SPEAKER_WARNING), advice, Some(prompt)];
                let words = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
                ask_to_accept(&self.action("accept"), &words)
            }
            UserScript::Join { ticket, ringback } => {
                self.join_user(self.fork(Response::new(), *ticket)?, *ringback)
            }
            UserScript::Rejoin { say: Some(words) } => {
                self.join_user(Response::new().say(words), false)
            }
            UserScript::Rejoin { say: None } => self.join_user(Response::new(), false),
            UserScript::AskForDigits => {
                let gather = self.gather("digits", DIGITS_WAIT_S).finish_on_key(Some(Key::HASH));
                self.join_user(Response::new().gather(gather.say(ASK_FOR_DIGITS)), false)
            }
            UserScript::Goodbye(words) => goodbye(words),
            UserScript::HangUp => hang_up(),
        })
    }

    pub fn for_far(&self, script: FarScript) -> Result<Response, Error> {
        let FarScript::Join { ticket, please_hold, transcription_notice } = script else {
            return Ok(if script == FarScript::Unavailable { unavailable() } else { hang_up() });
        };
        let mut response = Response::new();
        if transcription_notice {
            response = response.say(TRANSCRIPTION_NOTICE);
        }
        if please_hold {
            response = response.say(PLEASE_HOLD);
        }
        // A caller who waits must not start the conference: only a user who pressed 1 does.
        let conference = self.conference(please_hold).start_conference_on_enter(!please_hold);
        Ok(self.fork(response, ticket)?.dial(self.dial(conference)))
    }

    /// Their fork survives this, so it starts none.
    pub fn keys_for_far(&self, digits: &Digits) -> Result<Response, Error> {
        let keys = Play::digits(&digits.as_str().parse()?);
        Ok(Response::new().play(keys).dial(self.dial(self.conference(false))))
    }

    /// For either leg while there is no gateway: no menu, and hanging up ends the call.
    pub fn unattended(&self) -> Response {
        Response::new().dial(self.dial(self.conference(false).end_conference_on_exit(true)))
    }

    /// Where Twilio turns when the gateway does not answer for the user's leg, instead of hanging
    /// up. That may be before they have pressed 1, so it can return to a call but not start one.
    pub fn fallback_url(&self) -> String {
        let conference = self.conference(false).start_conference_on_enter(false);
        let dial = self.dial(conference.end_conference_on_exit(true));
        urls::echo(&Response::new().say(GATEWAY_AWAY).dial(dial))
    }

    fn fork(&self, response: Response, ticket: Ticket) -> Result<Response<NeedsVerb>, Error> {
        let urls = &self.twilio.urls;
        let stream = Stream::new(urls.media(self.id).parse()?)
            .name(stream_name(ticket))
            .track(Track::Inbound)
            .status_callback(urls.leg(self.id, ticket.side, "stream"))
            .parameter(TOKEN_PARAMETER, &urls.stream_token(self.id, ticket))?;
        Ok(response.start(stream))
    }

    /// The menu and the way back follow each `<Dial>` inline. With an `action` instead, `*` while
    /// the gateway is down would hang up on the user.
    fn join_user<State>(&self, response: Response<State>, ringback: bool) -> Response {
        let menus = if self.twilio.config.star_menu { INLINE_MENUS } else { 0 };
        // A leg that can step out to the menu must not end the conference by leaving.
        let dial = |ringback, left| {
            let conference = self.conference(ringback).end_conference_on_exit(left == 0);
            self.dial(conference).hangup_on_star(left > 0)
        };
        (0..menus).rev().fold(response.dial(dial(ringback, menus)), |response, left| {
            let menu = self.gather("menu", MENU_WAIT_S).num_digits(1).say(MENU);
            response.gather(menu).dial(dial(false, left))
        })
    }

    fn conference(&self, ringback: bool) -> Conference {
        use ConferenceEvent::{Announcement, Join, Leave, Start};
        let callback = self.twilio.urls.call(self.id, "conference");
        let conference = Conference::new(conference_name(self.id))
            .beep(Beep::Never)
            .start_conference_on_enter(true)
            .end_conference_on_exit(false)
            .jitter_buffer_size(JitterBuffer::Small)
            .status_callback(callback, &[Start, Join, Leave, Announcement]);
        if ringback {
            conference.wait_url(self.twilio.urls.ringback("xml")).wait_method(Method::Get)
        } else {
            conference.silent_wait()
        }
    }

    fn dial(&self, conference: Conference) -> Dial {
        Dial::conference(conference).time_limit(self.twilio.max_call_s)
    }

    fn gather(&self, hook: &str, wait_s: u32) -> Gather {
        Gather::new().action(self.action(hook)).method(Method::Post).timeout(wait_s)
    }

    pub fn action(&self, hook: &str) -> String {
        self.twilio.urls.leg(self.id, Side::You, &format!("{hook}-{}", self.serial))
    }
}

/// Asks for one key again and again, then hangs up. Silence leads nowhere, so voicemail cannot.
pub fn ask_to_accept(action: &str, words: &str) -> Response {
    let gather = Gather::new().action(action).method(Method::Post).num_digits(1);
    let prompts = std::iter::repeat_n(gather.timeout(ACCEPT_WAIT_S).say(words), ACCEPT_PROMPTS);
    prompts.fold(Response::new(), Response::gather).hangup()
}

pub fn goodbye(words: &str) -> Response {
    Response::new().say(words).hangup()
}

pub fn unavailable() -> Response {
    goodbye(UNAVAILABLE)
}

pub fn hang_up() -> Response {
    Response::new().hangup()
}
