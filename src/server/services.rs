//! A gateway's parts, wired together. A handler asks for those that it needs, as axum `State`.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::FromRef;
use tokio_util::sync::CancellationToken;

use crate::calls::test_call::TestCalls;
use crate::calls::{Admission, Registry, Supervisor};
use crate::config::Config;
use crate::control::actions::Actions;
use crate::control::agents::Agents;
use crate::control::devices::Devices;
use crate::control::forget::Eraser;
use crate::control::handoff::Handoffs;
use crate::control::memory::MemoryService;
use crate::control::sms::Messenger;
use crate::control::start::Starter;
use crate::providers::Providers;
use crate::providers::voice::Stack;
use crate::store::Store;

macro_rules! services {
    ($($name:ident: $kind:ty,)+) => {
        #[derive(Clone)]
        pub struct Services {
            $(pub $name: $kind,)+
        }

        $(impl FromRef<Services> for $kind {
            fn from_ref(services: &Services) -> Self {
                services.$name.clone()
            }
        })+
    };
}

services! {
    config: Arc<Config>,
    store: Store,
    stopping: CancellationToken,
    providers: Arc<Providers>,
    registry: Arc<Registry>,
    supervisor: Arc<Supervisor>,
    admission: Arc<Admission>,
    test_calls: Arc<TestCalls>,
    starter: Arc<Starter>,
    actions: Arc<Actions>,
    messenger: Arc<Messenger>,
    eraser: Arc<Eraser>,
    handoffs: Arc<Handoffs>,
    agents: Arc<Agents>,
    devices: Arc<Devices>,
    memories: Arc<MemoryService>,
}

impl Services {
    /// Loads no model, starts no task and contacts nobody.
    pub fn new(config: Config, voice: Arc<dyn Stack>) -> Result<Self> {
        let (config, stopping) = (Arc::new(config), CancellationToken::new());
        let store = Store::open(&config.database)?;
        let providers = Arc::new(Providers::new(&config, voice)?);

        let registry = Arc::new(Registry::new(store.clone()));
        let supervisor =
            Arc::new(Supervisor::new(&config, store.clone(), providers.clone(), registry.clone()));
        let admission = Arc::new(Admission::new(
            config.clone(),
            store.clone(),
            providers.clone(),
            registry.clone(),
            supervisor.clone(),
            stopping.clone(),
        ));
        let test_calls =
            Arc::new(TestCalls::new(store.clone(), providers.clone(), registry.clone()));

        let starter = Arc::new(Starter::new(config.clone(), store.clone(), admission.clone()));
        let messenger = Arc::new(Messenger::new(config.clone(), store.clone(), providers.clone()));
        let actions = Arc::new(Actions::new(
            config.clone(),
            registry.clone(),
            providers.rest.clone(),
            messenger.clone(),
        ));
        let eraser = Arc::new(Eraser::new(store.clone(), registry.clone()));
        let handoffs = Arc::new(Handoffs::new(config.clone(), store.clone(), stopping.clone()));
        let devices = Arc::new(Devices::new(config.clone(), store.clone()));
        let memories = Arc::new(MemoryService {
            model_queue: providers.model_queue.clone(),
            config: config.clone(),
            store: store.clone(),
            registry: registry.clone(),
        });
        let agents = Arc::new(Agents {
            home: config.home.clone(),
            store: store.clone(),
            registry: registry.clone(),
            starter: starter.clone(),
            actions: actions.clone(),
            handoffs: handoffs.clone(),
            memories: memories.clone(),
        });
        Ok(Self {
            config,
            store,
            stopping,
            providers,
            registry,
            supervisor,
            admission,
            test_calls,
            starter,
            actions,
            messenger,
            eraser,
            handoffs,
            agents,
            devices,
            memories,
        })
    }
}
