# Honor of Kings, 5v5. Towers, crystals and the clock follow community sources and change between seasons.
# Whatever is marked "estimate" is ours.
key: hok
name: Honor of Kings
name_zh: 王者荣耀
aliases: [honor of kings, honour of kings, 王者荣耀]
windows: {fill: 15s, overwrite: 5s, horizon: 60s}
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
