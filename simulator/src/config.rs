use std::time::Duration;

/// How the simulated Twilio behaves. The default is a paid account in good order.
#[derive(Clone, Debug)]
pub struct Config {
    /// The account, as the REST API reports and enforces it.
    pub account: Account,
    /// How many times faster than real time prompts and announcements play.
    ///
    /// Speech, wait music, repeats of a loop, pauses over two seconds and timeouts stay in real
    /// time, because an application uses those to wait for something.
    pub playback_speed: f64,
    /// How long any wait lasts before it fails.
    pub patience: Duration,
    /// Seeds the chances and delays of [`Twilio::disturb`](crate::Twilio::disturb).
    pub seed: u64,
    /// How audio reaches media sockets. A call keeps the framing that it was answered with.
    pub media: Media,
    /// Behaviour that varies, or that Twilio does not document.
    pub quirks: Quirks,
    /// What becomes of each SMS.
    pub sms: SmsOutcome,
}

/// A Twilio account.
#[derive(Clone, Debug)]
pub struct Account {
    /// `AC` and 32 hexadecimal digits.
    pub sid: String,
    /// The password of the REST API, and the key of every signature.
    pub auth_token: String,
    /// Paid or trial.
    pub plan: Plan,
    /// `active`, `suspended` or `closed`. Only an active account can create anything.
    pub status: String,
    /// Funds in US dollars.
    pub balance: f64,
    /// The numbers that the account owns.
    pub numbers: Vec<Number>,
    /// Numbers verified as caller IDs, which are also all that a trial can reach.
    pub verified_numbers: Vec<String>,
    /// Countries that may not be dialled, as an ISO code and a prefix: `("GB", "+44")`.
    pub barred_countries: Vec<(String, String)>,
    /// The status of the customer profile, if any. Calls to +1 need `twilio-approved`.
    pub customer_profile: Option<String>,
    /// The status of the A2P 10DLC campaign that covers its numbers, if any, such as `VERIFIED`.
    pub sms_campaign: Option<String>,
    /// How many legs may be up at once, if there is a limit.
    pub most_legs: Option<usize>,
}

/// The kind of account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// A paid account.
    Full,
    /// A current trial: no streams, one conference name, few parameters.
    Trial,
    /// An older trial, which plays a notice and waits for a key before it runs any TwiML.
    OldTrial,
}

/// A number that the account owns. An empty string is a setting left blank.
#[derive(Clone, Debug, Default)]
pub struct Number {
    /// The number in E.164.
    pub phone_number: String,
    /// Whether it can make calls.
    pub voice: bool,
    /// Whether it can send an SMS.
    pub sms: bool,
    /// Where TwiML for an incoming call is fetched.
    pub voice_url: String,
    /// `GET` or `POST`.
    pub voice_method: String,
    /// Fetched when `voice_url` fails.
    pub voice_fallback_url: String,
    /// Told when an incoming call ends.
    pub status_callback: String,
    /// When set, `voice_url` is ignored.
    pub voice_application_sid: String,
    /// When set, `voice_url` is ignored.
    pub trunk_sid: String,
}

/// How audio reaches media sockets.
#[derive(Clone, Copy, Debug)]
pub struct Media {
    /// Samples in each frame: usually 160, which is 20 ms.
    pub frame_samples: usize,
    /// Frames held back and then sent together.
    pub burst: usize,
    /// When false, streams are accepted but no socket opens and no callback says so.
    pub opens: bool,
}

/// Behaviour that varies, or that Twilio does not document. Test both ways.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    /// Leave the port out of the signed URL of everything but SMS callbacks.
    pub sign_without_port: bool,
    /// Add a slash to the signed URL of a socket.
    pub sign_socket_with_slash: bool,
    /// Sign the fetches of `<Play>` audio.
    pub sign_audio_fetches: bool,
    /// Fetch each call's first TwiML twice at once.
    pub answer_twice: bool,
    /// The round trip of each fetch of a call's TwiML, during which nothing is heard or forked.
    pub twiml_round_trip: Duration,
    /// Do not fetch the `action` of a `<Dial>` when its call ends.
    pub skip_action_on_hang_up: bool,
    /// Play announcements before a conference starts, instead of refusing them with 16001.
    pub announce_before_start: bool,
    /// Accept every announcement, play nothing and report `announcement-fail`.
    pub announcements_fail: bool,
    /// What an announcement does when its listener is already hearing one.
    pub overlap: Overlap,
}

/// What an announcement does when its listener is already hearing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overlap {
    /// It waits its turn.
    #[default]
    Queue,
    /// It cuts off the first, for which no `announcement-end` is sent.
    Replace,
    /// It is accepted, then reported as `announcement-fail`.
    Fail,
}

/// What becomes of an SMS once it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SmsOutcome {
    /// `sent`, then `delivered`.
    Delivered,
    /// `sent`, and no receipt from the carrier.
    Sent,
    /// `undelivered` with this error code, followed by a late `sent`.
    Undelivered(u32),
    /// `failed` with this error code.
    Failed(u32),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            account: Account::default(),
            playback_speed: 1.0,
            patience: Duration::from_secs(30),
            seed: 0,
            media: Media::default(),
            quirks: Quirks::default(),
            sms: SmsOutcome::Delivered,
        }
    }
}

impl Default for Account {
    fn default() -> Self {
        Self {
            sid: format!("AC{}", "51".repeat(16)),
            auth_token: "7e57".repeat(8),
            plan: Plan::Full,
            status: "active".into(),
            balance: 20.0,
            numbers: vec![Number::new("+12025550100")],
            verified_numbers: Vec::new(),
            barred_countries: Vec::new(),
            customer_profile: Some("twilio-approved".into()),
            sms_campaign: Some("VERIFIED".into()),
            most_legs: None,
        }
    }
}

impl Number {
    /// A number that can call and text, with no webhooks set.
    pub fn new(phone_number: &str) -> Self {
        Self {
            phone_number: phone_number.into(),
            voice: true,
            sms: true,
            voice_method: "POST".into(),
            ..Self::default()
        }
    }
}

impl Default for Media {
    fn default() -> Self {
        Self { frame_samples: 160, burst: 1, opens: true }
    }
}
