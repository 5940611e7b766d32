# League of Legends, Summoner's Rift. Positions of buildings and pits are measured from match events;
# zone shapes are fitted by eye to where players stand and fight.
key: lol
name: League of Legends
name_zh: 英雄联盟
aliases: [league, league of legends, 英雄联盟]
windows: {fill: 60s, overwrite: 30s, horizon: 180s}
phases_from_minute: [14, 25]

# Scuttle crabs count as camps, as they do in Riot's jungle count.
lacks_actions: [void_spirit, crimson_raptor]
action_names:
  lord: [Baron or Herald, 大龙或先锋]
  tyrant: [Elemental Dragon, 元素亚龙]
  dragon_king: [Elder or Atakhan, 远古龙或厄塔汗]
  crystal: [Nexus, 推主水晶]
  defend_crystal: [Defend Nexus, 守主水晶]
terms: {lord: baron or herald, tyrant: dragon, dragon_king: elder or atakhan}
terms_zh: {lord: 大龙或先锋, tyrant: 元素亚龙, dragon_king: 远古龙或厄塔汗}
shows_enemy_gold: false

bounds: [0, 15000]
fountains: {blue: [554, 581], red: [14500, 14511]}
ranges: {hero_sight: 1350, tower_sight: 1350, minion_sight: 1200, defence: 1000, group: 1500, fountain: 1400}

# The first shape that holds a point names its zone. The rest is jungle.
zones:
  - {zone: ally_base, radius: 4100, path: [[1000, 1000]]}
  - {zone: enemy_base, radius: 4100, path: [[13850, 13950]]}
  - {zone: mid_lane, radius: 900, path: [[3650, 3700], [11150, 11200]]}
  - {zone: top_lane, radius: 1100, path: [[900, 4300], [900, 11000], [1700, 12300], [2600, 13200], [3900, 14000], [10500, 14000]]}
  - {zone: top_lane, radius: 2100, path: [[600, 12300], [600, 14400], [2600, 14400]]}
  - {zone: bot_lane, radius: 1100, path: [[4350, 950], [10950, 950], [12250, 1750], [13150, 2650], [13950, 3950], [13950, 10650]]}
  - {zone: bot_lane, radius: 2100, path: [[12250, 550], [14400, 550], [14400, 2650]]}
  - {zone: top_river, radius: 900, path: [[7400, 7450], [4600, 9500], [2800, 11800]]}
  - {zone: top_river, radius: 800, path: [[5007, 10471]]}
  - {zone: bot_river, radius: 900, path: [[7450, 7450], [10250, 5400], [12050, 3150]]}
  - {zone: bot_river, radius: 800, path: [[9866, 4414]]}

buildings:
  - [blue, top, outer, [981, 10441]]
  - [blue, top, inner, [1512, 6699]]
  - [blue, top, base, [1169, 4287]]
  - [blue, top, inhibitor, [1169, 3573]]
  - [blue, mid, outer, [5846, 6396]]
  - [blue, mid, inner, [5048, 4812]]
  - [blue, mid, base, [3651, 3696]]
  - [blue, mid, inhibitor, [3203, 3208]]
  - [blue, bot, outer, [10504, 1029]]
  - [blue, bot, inner, [6919, 1483]]
  - [blue, bot, base, [4281, 1253]]
  - [blue, bot, inhibitor, [3454, 1241]]
  - [blue, top, nexus, [1748, 2270]]
  - [blue, bot, nexus, [2177, 1807]]
  - [blue, null, crystal, [1550, 1650]]  # estimate: just behind its turrets
  - [red, top, outer, [4318, 13875]]
  - [red, top, inner, [7943, 13411]]
  - [red, top, base, [10481, 13650]]
  - [red, top, inhibitor, [11261, 13659]]
  - [red, mid, outer, [8955, 8510]]
  - [red, mid, inner, [9767, 10113]]
  - [red, mid, base, [11134, 11207]]
  - [red, mid, inhibitor, [11603, 11667]]
  - [red, bot, outer, [13866, 4505]]
  - [red, bot, inner, [13327, 8226]]
  - [red, bot, base, [13624, 10572]]
  - [red, bot, inhibitor, [13598, 11316]]
  - [red, top, nexus, [12611, 13084]]
  - [red, bot, nexus, [13052, 12612]]
  - [red, null, crystal, [13250, 13250]]  # estimate
rebuilt_after_s: {inhibitor: 300, nexus: 180}
rebuilt_from_season: {nexus: 15}

# Season 13 is 2023. Where no entry covers a season and time, the state says that it doesn't know.
monsters:
  - {kind: tyrant, at: [9866, 4414], first_s: 300, respawn_s: 300}
  - {kind: dragon_king, at: [9866, 4414], first_s: 0, respawn_s: 360}  # once a team has four dragons
  - {kind: lord, at: [5007, 10471], first_s: 480, respawn_s: 360, until_s: 1185, seasons: [10, 13]}  # Herald
  - {kind: lord, at: [5007, 10471], first_s: 1200, respawn_s: 360, seasons: [10, 14]}  # Baron
  - {kind: lord, at: [5007, 10471], first_s: 1500, respawn_s: 360, seasons: [15, 15]}
