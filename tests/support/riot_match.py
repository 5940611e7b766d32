"""An invented League match in the form of Riot's match-v5 files."""

import json

HEROES = ["Garen", "Vi", "Ahri", "Ashe", "Lulu", "Darius", "Amumu", "Lux", "Jinx", "Nami"]
ROLES = ["TOP", "JUNGLE", "MIDDLE", "BOTTOM", "UTILITY"] * 2
PLACES = [
    (1200, 11000), (3800, 8000), (6800, 6800), (11000, 1200), (11300, 1000),
    (4000, 13700), (11000, 7000), (8600, 8600), (13700, 4000), (13900, 3700),
]  # fmt: skip
DRAGON_PIT, RED_MID_TOWER = {"x": 9866, "y": 4414}, {"x": 8955, "y": 8510}


def puuid(slot):
    return f"secret-account-{slot}".ljust(78, "x")


def player_frame(slot, minute):
    x, y = PLACES[slot - 1]
    return {
        "participantId": slot,
        "championStats": {"health": 400, "healthMax": 800, "power": 50, "powerMax": 200, "movementSpeed": 335},
        "position": {"x": x, "y": y + minute},
        "level": 1 + minute,
        "totalGold": 500 + 300 * minute,
        "currentGold": 100,
        "minionsKilled": 6 * minute * (slot % 5 in (1, 3, 4)),
        "jungleMinionsKilled": 4 * minute * (slot % 5 == 2),
    }


def events():
    return [
        {"type": "PAUSE_END", "timestamp": 0, "realTimestamp": 1_690_000_000_000},
        {"type": "ITEM_PURCHASED", "timestamp": 200_000, "participantId": 4},
        {"type": "CHAMPION_KILL", "timestamp": 250_000, "killerId": 3, "victimId": 8, "assistingParticipantIds": [2],
         "victimDamageDealt": [{}], "position": {"x": 7400, "y": 7400}},
        {"type": "ITEM_PURCHASED", "timestamp": 262_000, "participantId": 8},
        {"type": "ELITE_MONSTER_KILL", "timestamp": 320_000, "killerId": 2, "killerTeamId": 100,
         "assistingParticipantIds": [5, 7], "monsterType": "DRAGON", "position": DRAGON_PIT},
        {"type": "BUILDING_KILL", "timestamp": 400_000, "killerId": 0, "assistingParticipantIds": [3], "teamId": 200,
         "buildingType": "TOWER_BUILDING", "position": RED_MID_TOWER},
    ]  # fmt: skip


def timeline(number=1, minutes=10, gap_ms=60_020, extra_events=()):
    ending = {"type": "GAME_END", "timestamp": minutes * gap_ms, "winningTeam": 100}
    happened = sorted([*events(), *extra_events, ending], key=lambda event: event["timestamp"])
    frames = [
        {
            "timestamp": minute * gap_ms,
            "participantFrames": {str(slot): player_frame(slot, minute) for slot in range(1, 11)},
            "events": [e for e in happened if (minute - 1) * gap_ms < e["timestamp"] <= minute * gap_ms],
        }
        for minute in range(minutes + 1)
    ]
    players = [{"participantId": slot, "puuid": puuid(slot)} for slot in range(1, 11)]
    return {"metadata": _metadata(number), "info": {"gameId": number, "frames": frames, "participants": players}}


def match(number=1, **changes):
    players = [
        {
            "participantId": slot, "puuid": puuid(slot), "summonerName": f"secret-name-{slot}",
            "riotIdGameName": f"secret-name-{slot}", "championName": HEROES[slot - 1], "teamPosition": ROLES[slot - 1],
            "win": slot <= 5,
        }
        for slot in range(1, 11)
    ]  # fmt: skip
    info = {"gameId": number, "gameMode": "CLASSIC", "gameVersion": "13.14.1", "mapId": 11, "queueId": 420}
    return {"metadata": _metadata(number), "info": info | {"participants": players} | changes}


def write(folder, **documents):
    folder.mkdir(parents=True, exist_ok=True)
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document))
    return folder


def _metadata(number):
    return {"matchId": f"KR_{number}", "participants": [puuid(slot) for slot in range(1, 11)]}
