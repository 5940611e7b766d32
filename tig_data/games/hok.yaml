# Honor of Kings, 5v5. Towers, crystals and the clock follow community sources and change between seasons.
# Whatever is marked "estimate" is ours.
key: hok
name: Honor of Kings
name_zh: 王者荣耀
aliases: [honor of kings, honour of kings, 王者荣耀]
windows: {fill: 15s, overwrite: 5s, horizon: 60s}
phases_from_minute: [4, 10]
terms: {top: clash, bot: farm, support: roam}
terms_zh: {top: 对抗路, bot: 发育路, support: 游走}
shows_enemy_gold: true

bounds: [-54, 54]
fountains: {blue: [-51, -51], red: [51, 51]}  # estimate
ranges: {hero_sight: 13, tower_sight: 11, minion_sight: 8, defence: 8, group: 8, fountain: 4}  # estimate

# The first shape that holds a point names its zone. The rest is jungle. All shapes are estimates.
zones:
  - {zone: ally_base, radius: 28, path: [[-49, -49]]}
  - {zone: enemy_base, radius: 28, path: [[49, 49]]}
  - {zone: mid_lane, radius: 6, path: [[-32, -32], [32, 32]]}
  - {zone: top_lane, radius: 7, path: [[-50, -25], [-50, 34], [-34, 50], [25, 50]]}
  - {zone: top_lane, radius: 16, path: [[-54, 54]]}
  - {zone: bot_lane, radius: 7, path: [[-25, -50], [34, -50], [50, -34], [50, 25]]}
  - {zone: bot_lane, radius: 16, path: [[54, -54]]}
  - {zone: top_river, radius: 7, path: [[-1, 1], [-40, 40]]}
  - {zone: bot_river, radius: 7, path: [[1, -1], [40, -40]]}

buildings:
  - [blue, top, outer, [-50, 23]]
  - [blue, top, inner, [-50, -7]]
  - [blue, top, base, [-49, -25]]
  - [blue, mid, outer, [-12, -9]]
  - [blue, mid, inner, [-20, -23]]
  - [blue, mid, base, [-32, -33]]
  - [blue, bot, outer, [23, -49]]
  - [blue, bot, inner, [-3, -49]]
  - [blue, bot, base, [-25, -49]]
  - [blue, null, crystal, [-42, -42]]
  - [red, top, outer, [-23, 49]]
  - [red, top, inner, [7, 49]]
  - [red, top, base, [25, 47]]
  - [red, mid, outer, [12, 9]]
  - [red, mid, inner, [20, 23]]
  - [red, mid, base, [32, 32]]
  - [red, bot, outer, [50, -23]]
  - [red, bot, inner, [50, 7]]
  - [red, bot, base, [49, 24]]
  - [red, null, crystal, [42, 42]]

# Positions are estimates, and so are the respawn times of camps and of the Crimson Raptor.
monsters:
  - {kind: lord, at: [-20, 20], first_s: 240, respawn_s: 240}
  - {kind: tyrant, at: [20, -20], first_s: 240, respawn_s: 210}
  - {kind: dragon_king, at: [-12, 12], first_s: 1200, respawn_s: 180}
  - {kind: void_spirit, at: [-34, 34], first_s: 60, respawn_s: 60, until_s: 240}
  - {kind: crimson_raptor, at: [34, -34], first_s: 30, respawn_s: 90}
  - {kind: blue, at: [-28, 2], first_s: 30, respawn_s: 90}
  - {kind: red, at: [-2, -28], first_s: 30, respawn_s: 90}
  - {kind: camp, at: [-34, -12], first_s: 30, respawn_s: 70}
  - {kind: camp, at: [-37, 15], first_s: 30, respawn_s: 70}
  - {kind: camp, at: [13, -36], first_s: 30, respawn_s: 70}
  - {kind: blue, at: [28, -2], first_s: 30, respawn_s: 90}
  - {kind: red, at: [2, 28], first_s: 30, respawn_s: 90}
  - {kind: camp, at: [34, 12], first_s: 30, respawn_s: 70}
  - {kind: camp, at: [37, -15], first_s: 30, respawn_s: 70}
  - {kind: camp, at: [-13, 36], first_s: 30, respawn_s: 70}

heroes:
  top: {Arthur: 亚瑟, Lu Bu: 吕布, Mulan: 花木兰, Guan Yu: 关羽, Li Xin: 李信, Fuzi: 老夫子, Biron: 狂铁, Dun: 夏侯惇}
  jungle: {Li Bai: 李白, Han Xin: 韩信, Wukong: 孙悟空, Luna: 露娜, Lam: 澜, Jing: 镜, Zilong: 赵云, Pei: 裴擒虎}
  mid: {Daji: 妲己, Angela: 安琪拉, Diaochan: 貂蝉, Xiao Qiao: 小乔, Zhou Yu: 周瑜, Kongming: 诸葛亮, Nuwa: 女娲, Mozi: 墨子}
  bot: {Hou Yi: 后羿, Lady Sun: 孙尚香, Marco Polo: 马可波罗, Di Renjie: 狄仁杰, Arli: 公孙离, Garo: 伽罗, Erin: 艾琳, Shouyue: 百里守约}
  support: {Zhang Fei: 张飞, Cai Yan: 蔡文姬, Da Qiao: 大乔, Sun Bin: 孙膑, Liu Shan: 刘禅, Yaria: 瑶, Ming: 明世隐, Guiguzi: 鬼谷子}

# The simulator's rules. Times of waves, buffs and deaths, the level cap and the towers' protection follow
# community sources. All else is an estimate, fitted so that gold and match length come near professional games'.
simulator:
  decide_every_s: 4
  longest_match_s: 3000  # then the match is drawn
  lanes:
    top: [[-42, -42], [-49, -25], [-50, 34], [-34, 50], [25, 48], [42, 42]]
    mid: [[-42, -42], [42, 42]]
    bot: [[-42, -42], [-25, -49], [34, -50], [50, -34], [49, 25], [42, 42]]
  rally_points:  # as the blue side sees them
    {top_river: [-23, 23], bot_river: [23, -23], ally_jungle: [-8, -27], enemy_jungle: [8, 27],
     ally_base: [-37, -37], enemy_base: [34, 34]}
  hero:
    speed: 5.4
    slowed: 0.6  # of the speed, in the second after a hero's hit
    reach: 6
    recall_s: 6
    regeneration: 0.004  # of full health a second
    fountain_healing: 0.25
    hero_damage: 0.075  # of an equal hero's health a second
    damage: 100  # to all else, times the hero's power
    health: 2000  # against towers, monsters and minions, times the hero's power
    power_per_level: 0.1
    power_per_gold: 0.0002
    max_level: 15
    death_s: {first: 8, per_minute: 2.6, longest: 47}
  roles:  # multipliers
    top: {attack: 0.95, toughness: 1.25, monsters: 1, income: 1.05}
    jungle: {attack: 1.15, toughness: 0.9, monsters: 2, income: 0.9}
    mid: {attack: 1.15, toughness: 0.85, monsters: 1, income: 1.05}
    bot: {attack: 1.25, toughness: 0.8, monsters: 1, income: 1.15}
    support: {attack: 0.6, toughness: 1.4, monsters: 0.6, income: 0.85}
  gold: {start: 300, per_second: 2.4, wave: 190, kill: 220, assist: 110, tower: 220}
  wave:
    first_s: 10
    every_s: 33
    minions: 4
    health: 1900
    damage: 70
    speed: 3.8
    reach: 5
    stronger_from_s: {240: 1.5, 600: 2.4}
  tower:
    health: {outer: 7500, inner: 8000, base: 8500, crystal: 8000}
    damage: 300
    damage_per_minute: 8
    reach: 7.5
    protected_until_s: 240  # outer towers, and camps against invaders
    protection: 0.4
    without_minions: 0.55
  monsters:  # health, damage and gold grow by `monster_growth` a minute
    camp: {health: 1300, damage: 25, gold: 95}
    red: {health: 2000, damage: 35, gold: 100, buff_s: 70, power: 1.08}
    blue: {health: 2000, damage: 35, gold: 100, buff_s: 70, power: 1.08}
    void_spirit: {health: 900, damage: 15, gold: 70}
    crimson_raptor: {health: 800, damage: 15, gold: 70}
    tyrant: {health: 8000, damage: 90, gold: 70, buff_s: 90, power: 1.1}
    lord: {health: 9000, damage: 100, gold: 70, buff_s: 90, waves: 2.2}
    dragon_king: {health: 20000, damage: 100, gold: 70, buff_s: 90, power: 1.5, waves: 2.2}
  monster_growth: 0.09
