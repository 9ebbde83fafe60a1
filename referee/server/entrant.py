"""The entrants' service. proto/referee/v1/entrant.proto describes each call."""

from typing import Any

import grpc

from referee.errors import Busy
from referee.league import start_practice
from referee.match import RateLimit
from referee.server import entrant_reads, version_calls
from referee.server.calls import Unknown, checking_requests, unary
from referee.server.desk import Desk
from referee.store.bots import BotRow, Invitation
from referee.v1 import entrant_pb2 as pb
from referee.v1.entrant_pb2_grpc import EntrantServiceServicer, add_EntrantServiceServicer_to_server

SERVICE = pb.DESCRIPTOR.services_by_name["EntrantService"]

# The burst, and the rate per second after it. They go by token, since a proxy hides addresses.
_RATES = {
    "Register": (20, 1 / 6),
    "StartPractice": (10, 1 / 60),
    "Submit": (60, 1 / 10),
    "Activate": (60, 1 / 10),
}
_RATE_OF_READING = (200, 5)
_UNKNOWN_CODE = "the invitation code is not one of this referee's, or it has been revoked"
_UNKNOWN_TOKEN = (
    "the token is not one of this referee's, or it has been revoked or its bot disabled"
)


class EntrantService(EntrantServiceServicer):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._limits: dict[tuple[str, str], RateLimit] = {}

    def add_to(self, server: grpc.aio.Server) -> None:
        add_EntrantServiceServicer_to_server(self, checking_requests(server))

    def identify(self, method: str, key: str) -> BotRow | Invitation:
        accounts = self._desk.accounts
        caller = (accounts.invitations if method == "Register" else accounts.bots).get(key)
        if caller is None:
            raise Unknown(_UNKNOWN_CODE if method == "Register" else _UNKNOWN_TOKEN)
        burst, rate = _RATES.get(method, _RATE_OF_READING)
        limit_key = (caller.id, method if method in _RATES else "")
        if not self._limits.setdefault(limit_key, RateLimit(burst, rate)).allows():
            raise Busy(f"too many calls: after {burst}, the limit is one every {1 / rate:g} s")
        return caller

    @unary
    async def Register(
        self, invitation: Invitation, request: pb.RegisterRequest
    ) -> pb.RegisterResponse:
        token = await self._desk.accounts.register(request.name, invitation.owner, invitation)
        return pb.RegisterResponse(name=request.name, owner=invitation.owner, token=token)

    @unary
    async def StartPractice(
        self, bot: BotRow, request: pb.StartPracticeRequest
    ) -> pb.StartPracticeResponse:
        supervisor = self._desk.supervisor
        row = await start_practice(
            supervisor, bot, request.game, request.opponents, request.matches
        )
        return pb.StartPracticeResponse(tournament=row.name, expires=row.expires)

    @unary
    async def GetResults(self, bot: BotRow, request: pb.GetResultsRequest) -> pb.GetResultsResponse:
        store = self._desk.store
        return pb.GetResultsResponse(**await store.read(entrant_reads.standings, bot, request))

    @unary
    async def ListOwnRecords(
        self, bot: BotRow, request: pb.ListOwnRecordsRequest
    ) -> pb.ListOwnRecordsResponse:
        store = self._desk.store
        return pb.ListOwnRecordsResponse(
            **await store.read(entrant_reads.own_records, bot, request)
        )

    @unary
    async def ListFaults(self, bot: BotRow, request: pb.ListFaultsRequest) -> pb.ListFaultsResponse:
        store = self._desk.store
        return pb.ListFaultsResponse(**await store.read(entrant_reads.faults, bot, request))

    @unary
    async def GetLog(self, bot: BotRow, request: pb.GetLogRequest) -> pb.GetLogResponse:
        store = self._desk.store
        return pb.GetLogResponse(**await store.read(entrant_reads.own_log, bot))

    @unary
    async def Submit(self, bot: BotRow, requests: Any) -> pb.SubmitResponse:
        size, pieces = await version_calls.read_upload(requests)
        version = await self._desk.uploads.submit(bot, size, pieces)
        return pb.SubmitResponse(version=pb.Version(**vars(version)))

    @unary
    async def ListVersions(
        self, bot: BotRow, request: pb.ListVersionsRequest
    ) -> pb.ListVersionsResponse:
        listed = await self._desk.uploads.versions(bot)
        return pb.ListVersionsResponse(**version_calls.page_of(listed, request.page))

    @unary
    async def GetVersion(self, bot: BotRow, request: pb.GetVersionRequest) -> pb.GetVersionResponse:
        version = await self._desk.uploads.version(bot, request.number)
        return pb.GetVersionResponse(version=pb.Version(**vars(version)))

    @unary
    async def Activate(self, bot: BotRow, request: pb.ActivateRequest) -> pb.ActivateResponse:
        return pb.ActivateResponse(frozen=await self._desk.uploads.activate(bot, request.number))
