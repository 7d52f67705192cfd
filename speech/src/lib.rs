//! Voice detection, Whisper recognition and Piper synthesis in process.
