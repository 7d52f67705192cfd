//! Tests through the public surface. They download both recognisers, the two voices and the
//! entailment model into the usual cache, once.

mod audio;
mod echo;
mod entailment;
mod hearing;
mod hearing_again;
mod recording;
mod segmenting;
mod sounds;
mod speaking;

/// The gateway moves these between tasks and threads, so this only has to compile.
const _: fn() = || {
    use ghost_speech::models::{Cache, Model};
    use ghost_speech::{
        EchoCanceller, Entailment, Recogniser, Segmenter, Synthesiser, recording::Recording,
    };

    fn sendable<T: Send>(_: Option<T>) {}
    sendable::<(&Recogniser, &Synthesiser, Recogniser, Synthesiser, Segmenter, Recording)>(None);
    sendable::<(&Entailment, Entailment, EchoCanceller)>(None);
    sendable(Some(Cache::new(None).fetch(Model::Voice, |_, _| {})));
};
