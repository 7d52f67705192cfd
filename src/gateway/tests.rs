//! What no outside input can cause, and so no end-to-end test can show.

use ghost_copilot::call::{Call, Command, Mode, Opening, State, View};
use jiff::Timestamp;

use super::Gateway;
use crate::config::{Config, Home, Values};
use crate::store::{CallId, CallRow};

#[tokio::test]
async fn a_panic_stays_inside_one_call_which_is_rebuilt_from_its_log() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config::new(Home::at(folder.path().to_owned()), Values::default()).unwrap();
    let gateway = Gateway::new(config).unwrap();
    let [unlucky, other] = ["book a table", "cancel my order"].map(|goal| {
        let opening = Opening {
            mode: Mode::Web,
            goal: goal.to_owned(),
            today: None,
            callee_label: None,
            incoming: false,
            voice_stack: "local".to_owned(),
        };
        let call = Call::new(opening, "", gateway.config.call.clone()).unwrap();
        let (id, started_at) = (CallId::random(), Timestamp::now());
        let row = CallRow { id, started_at, incoming: false, far_number: None };
        gateway.launch(row, call, Vec::new(), None)
    });
    unlucky.command(Command::Hush(true)).await.unwrap();

    assert_eq!(unlucky.ask(|_, _| -> u8 { panic!("a broken invariant") }).await, None);

    for session in [&unlucky, &other] {
        session.command(Command::Intervene(true)).await.unwrap();
    }
    let [unlucky, other] = [unlucky, other].map(|session| session.journal.read(View::of).unwrap());
    assert_eq!((unlucky.state, other.state), (State::Waiting, State::Waiting));
    assert!(unlucky.switches.hushed && unlucky.switches.intervene && other.switches.intervene);
}
