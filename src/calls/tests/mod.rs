//! What no outside input can cause, and so no end-to-end test can show.

mod ahead;

use std::sync::Arc;

use ghost_copilot::call::{Call, Command, Mode, Opening, State, View};
use jiff::tz::TimeZone;

use super::handle::TaskRequest;
use super::{Registry, Supervisor};
use crate::config::{Config, Home, Values};
use crate::providers::{Providers, voice};
use crate::store::{CallRow, Store};

#[tokio::test]
async fn a_panic_stays_inside_one_call_which_is_rebuilt_from_its_log() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config::new(Home::at(folder.path().to_owned()), Values::default()).unwrap();
    let store = Store::open(&config.database).unwrap();
    let providers = Arc::new(Providers::new(&config, voice::stack(&config).unwrap()).unwrap());
    let supervisor =
        Supervisor::new(&config, store.clone(), providers, Arc::new(Registry::new(store)));
    let [unlucky, other] = ["book a table", "cancel my order"].map(|goal| {
        let opening = Opening {
            mode: Mode::Web,
            goal: goal.to_owned(),
            today: None,
            callee_label: None,
            incoming: false,
            voice_stack: "local".to_owned(),
        };
        let call = Call::new(opening, "", config.call.clone()).unwrap();
        let row = CallRow::new(false, None, None, TimeZone::UTC);
        supervisor.launch_under(&config, row, call, Vec::new(), None)
    });
    unlucky.command(Command::Hush(true)).await.unwrap();

    assert_eq!(unlucky.ask(TaskRequest::Panic).await, None);

    for handle in [&unlucky, &other] {
        handle.command(Command::Intervene(true)).await.unwrap();
    }
    let [unlucky, other] = [unlucky, other].map(|handle| handle.journal.read(View::of).unwrap());
    assert_eq!((unlucky.state, other.state), (State::Waiting, State::Waiting));
    assert!(unlucky.switches.hushed && unlucky.switches.intervene && other.switches.intervene);
}
