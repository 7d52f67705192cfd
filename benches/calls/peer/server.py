"""The peer: a Pipecat pipeline that only transcribes, one for each Twilio media socket.

Usage: server.py MODEL_FOLDER | OPENAI_COMPATIBLE_URL

It prints JSON Lines: its port and `stop_secs`, then each pipeline's start and each transcript.
"""

import os

# Read when the libraries load. The peer reports to nobody, and downloads nothing.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")

import json
import socket
import sys

import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import Frame, StartFrame, TranscriptionFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.openai.stt import OpenAISTTService
from pipecat.services.stt_service import STTService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

app = FastAPI()


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


class Reporter(FrameProcessor):
    def __init__(self, leg: str) -> None:
        super().__init__()
        self.leg = leg

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, StartFrame):
            report(leg=self.leg, type="ready")
        elif isinstance(frame, TranscriptionFrame):
            report(leg=self.leg, type="transcript", text=frame.text)
        await self.push_frame(frame, direction)


def is_remote() -> bool:
    return sys.argv[1].startswith("http://")


def recogniser() -> STTService:
    if is_remote():
        return OpenAISTTService(api_key="none", base_url=sys.argv[1])
    settings = WhisperSTTService.Settings(model=sys.argv[1])
    return WhisperSTTService(device="cpu", compute_type="int8", settings=settings)


@app.websocket("/media")
async def listen(websocket: WebSocket) -> None:
    await websocket.accept()
    _, call = await parse_telephony_websocket(websocket)
    # Hanging up would be a request to the real Twilio.
    serializer = TwilioFrameSerializer(
        call["stream_id"], params=TwilioFrameSerializer.InputParams(auto_hang_up=False)
    )
    transport = FastAPIWebsocketTransport(
        websocket, FastAPIWebsocketParams(audio_in_enabled=True, serializer=serializer)
    )
    vad = VADProcessor(vad_analyzer=SileroVADAnalyzer())
    stages = [transport.input(), vad, recogniser(), Reporter(call["call_id"])]
    # Pipecat advises 8 kHz with Twilio, but its Whisper service assumes 16 kHz.
    params = PipelineParams(audio_in_sample_rate=8000 if is_remote() else 16000)
    worker = PipelineWorker(Pipeline(stages), params=params, enable_rtvi=False)

    @transport.event_handler("on_client_disconnected")
    async def stop(_transport: object, _client: object) -> None:
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    listener = socket.create_server(("127.0.0.1", 0))
    report(port=listener.getsockname()[1], stop_secs=VADParams().stop_secs)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
