//! An installation with Twilio set up, and the simulator in Twilio's place.

use ghost_simulator::{Config, Phone, Twilio};
use serde_json::Value;

use super::{Ghost, PATIENCE, spoken};

pub const USER: &str = "+12025550101";
pub const CALLEE: &str = "+12025550102";
pub const PUBLIC_URL: &str = "https://gw.example.com";

pub struct Rig {
    pub ghost: Ghost,
    pub twilio: Twilio,
}

/// A call that is connected, with both people's audio flowing.
pub struct Line {
    pub id: String,
    pub you: Phone,
    pub them: Phone,
}

impl Rig {
    /// With a gateway running on the default settings.
    pub async fn new() -> Self {
        Self::with(&[]).await
    }

    /// With a gateway running in this environment.
    pub async fn with(env: &[(&str, &str)]) -> Self {
        let mut rig = Self::configured().await;
        for (name, value) in env {
            rig.ghost.set(name, value);
        }
        rig.serve().await;
        rig
    }

    /// With the binary running, and the speech models.
    pub async fn real() -> Self {
        let mut rig = Self::configured().await;
        rig.ghost.real().await;
        rig.serve().await;
        rig
    }

    /// With no gateway yet.
    pub async fn configured() -> Self {
        let config = Config { playback_speed: 20.0, patience: PATIENCE, ..Config::default() };
        let twilio = Twilio::start(config).await.unwrap();
        let mut ghost = Ghost::new();
        ghost
            .set("TWILIO_ACCOUNT_SID", &twilio.account_sid())
            .set("TWILIO_AUTH_TOKEN", &twilio.auth_token())
            .set("TWILIO_FROM_NUMBER", &twilio.number())
            .set("TWILIO_API_BASE_URL", twilio.base_url())
            .set("PUBLIC_BASE_URL", PUBLIC_URL)
            .set("GHOST_USER_NUMBER", USER)
            .set("GHOST_ALLOWLIST", CALLEE);
        Self { ghost, twilio }
    }

    /// Starts a gateway, or another after a crash, and points the tunnel at it.
    pub async fn serve(&mut self) {
        let address = self.ghost.listen().await;
        self.twilio.tunnel(PUBLIC_URL, address).unwrap();
        self.ghost.healthy().await;
    }

    /// Starts a call, and gives its id and the user's ringing phone.
    pub async fn ring(&self, goal: &str) -> (String, Phone) {
        let started = self.ghost.json(&["start", CALLEE, goal, "--detach"]).await;
        (
            started["session_id"].as_str().unwrap().to_owned(),
            self.twilio.ringing(USER).await.unwrap(),
        )
    }

    /// The user answers and presses 1.
    pub async fn accept(&self, you: &Phone) {
        you.answer();
        you.prompted().await.unwrap();
        you.press("1");
    }

    pub async fn connect(&self, goal: &str) -> Line {
        let (id, you) = self.ring(goal).await;
        self.accept(&you).await;
        let them = self.twilio.ringing(CALLEE).await.unwrap();
        them.answer();
        tokio::try_join!(them.connected(), them.streaming(), you.streaming()).unwrap();
        Line { id, you, them }
    }

    /// Says a line, and waits for its caption.
    pub async fn say(&self, phone: &Phone, text: &str) {
        let turns =
            async || self.ghost.json(&["transcript"]).await["turns"].as_array().unwrap().len();
        let (before, audio) = (turns().await, spoken(text).await);
        phone.speak(&audio).await;
        super::eventually(text, async || (turns().await > before).then_some(())).await;
    }

    /// Waits for the summary, checks that there is just one, that every leg is down and that
    /// Twilio found nothing wrong, and gives it.
    pub async fn finish(&self) -> Value {
        let summary = self.ghost.event("summary").await["summary"].clone();
        for leg in self.twilio.calls() {
            leg.ended().await.unwrap();
        }
        let followed = self.ghost.run(&["follow", "--json"]).await.lines();
        assert_eq!(followed.last().unwrap()["summary"], summary);
        let request = self.ghost.http().get(self.ghost.url("/v1/calls/current/events"));
        let whole_log = request.bearer_auth(self.ghost.token("owner")).send().await.unwrap();
        assert_eq!(whole_log.text().await.unwrap().matches(r#""type":"summary""#).count(), 1);
        self.twilio.verify().unwrap();
        summary
    }
}
