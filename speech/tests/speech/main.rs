//! Tests through the public surface. Those that need speech download Whisper base and the two
//! voices into the usual cache, once.

mod audio;
mod hearing;
mod recording;
mod segmenting;
mod sounds;
mod speaking;

/// The gateway moves these between tasks and threads, so this only has to compile.
const _: fn() = || {
    use ghost_speech::models::{Cache, Model};
    use ghost_speech::{Recogniser, Segmenter, Synthesiser, recording::Recording};

    fn sendable<T: Send>(_: Option<T>) {}
    sendable::<(&Recogniser, &Synthesiser, Recogniser, Synthesiser, Segmenter, Recording)>(None);
    sendable(Some(Cache::new(None).fetch(Model::Voice, |_, _| {})));
};
