//! The TwiML for each thing that a leg can be told to do.

use ghost_copilot::call::{Digits, FarScript, Side, Ticket, UserScript};
use ghost_twiml::{
    Beep, Conference, ConferenceEvent, Dial, Error, Gather, JitterBuffer, Key, Method, NeedsVerb,
    Play, Response, Stream, Track,
};

use super::Twilio;
use super::urls::{TOKEN_PARAMETER, conference_name, stream_name};
use crate::store::CallId;

const ACCEPT_OUTGOING: &str = "Press 1 to place your call.";
const ACCEPT_INCOMING: &str = "Someone is calling you. Press 1 to take the call.";
/// It comes first, because the key press cuts off whatever is left to say.
const SPEAKER_WARNING: &str = "Ghost Call. Keep off speakerphone, or they may hear your hints.";
const MENU: &str = "1, repeat. 2, hint. 3, hush. 4, extend. 5, send keys.";
const ASK_FOR_DIGITS: &str = "Enter the keys, then press pound.";
const PLEASE_HOLD: &str = "Please hold while we connect your call.";
const TRANSCRIPTION_NOTICE: &str = "This call is transcribed by an A I assistant.";
const UNAVAILABLE: &str = "Sorry, nobody can take your call just now. Please try again later.";

/// Time to take the phone from an ear and find its keypad.
const ACCEPT_WAIT_S: u32 = 12;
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
                let gather = self.gather("accept", ACCEPT_WAIT_S).num_digits(1);
                let gather = gather.action_on_empty_result(true);
                Response::new().gather(gather.say(format!("{SPEAKER_WARNING} {prompt}"))).hangup()
            }
            UserScript::Join { ticket, ringback } => {
                self.seat_user(self.fork(Response::new(), *ticket)?, *ringback)
            }
            UserScript::Rejoin { say: Some(words) } => {
                self.seat_user(Response::new().say(words), false)
            }
            UserScript::Rejoin { say: None } => self.seat_user(Response::new(), false),
            UserScript::AskForDigits => {
                let gather = self.gather("digits", DIGITS_WAIT_S).finish_on_key(Some(Key::HASH));
                self.seat_user(Response::new().gather(gather.say(ASK_FOR_DIGITS)), false)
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
        Ok(self.fork(response, ticket)?.dial(self.dial(Side::Them, please_hold)))
    }

    /// Their fork survives this, so it starts none.
    pub fn keys_for_far(&self, digits: &Digits) -> Result<Response, Error> {
        let keys = Play::digits(&digits.as_str().parse()?);
        Ok(Response::new().play(keys).dial(self.dial(Side::Them, false)))
    }

    fn fork(&self, response: Response, ticket: Ticket) -> Result<Response<NeedsVerb>, Error> {
        let urls = &self.twilio.urls;
        let stream = Stream::new(urls.media(self.id).parse()?)
            .name(stream_name(ticket))
            .track(Track::Inbound)
            .parameter(TOKEN_PARAMETER, &urls.stream_token(self.id, ticket))?;
        Ok(response.start(stream))
    }

    /// The menu and the way back follow each `<Dial>` inline. With an `action` instead, `*` while
    /// the gateway is down would hang up on the user.
    fn seat_user<State>(&self, response: Response<State>, ringback: bool) -> Response {
        let menus = if self.twilio.config.star_menu { INLINE_MENUS } else { 0 };
        let dial = |ringback, left| self.dial(Side::You, ringback).hangup_on_star(left > 0);
        (0..menus).rev().fold(response.dial(dial(ringback, menus)), |response, left| {
            let menu = self.gather("menu", MENU_WAIT_S).num_digits(1).say(MENU);
            response.gather(menu).dial(dial(false, left))
        })
    }

    fn dial(&self, side: Side, ringback: bool) -> Dial {
        use ConferenceEvent::{Announcement, Join, Leave, Start};
        // A leg that steps out, for the menu or to be played keys, must not end the conference.
        let never_steps_out = side == Side::You && !self.twilio.config.star_menu;
        let callback = self.twilio.urls.call(self.id, "conference");
        let conference = Conference::new(conference_name(self.id))
            .beep(Beep::Never)
            .start_conference_on_enter(true)
            .end_conference_on_exit(never_steps_out)
            .jitter_buffer_size(JitterBuffer::Small)
            .status_callback(callback, &[Start, Join, Leave, Announcement]);
        let conference = if ringback {
            conference.wait_url(self.twilio.urls.ringback()).wait_method(Method::Get)
        } else {
            conference.silent_wait()
        };
        Dial::conference(conference).time_limit(self.twilio.max_call_s)
    }

    fn gather(&self, hook: &str, wait_s: u32) -> Gather {
        let action = self.twilio.urls.leg(self.id, Side::You, &format!("{hook}-{}", self.serial));
        Gather::new().action(action).method(Method::Post).timeout(wait_s)
    }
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
