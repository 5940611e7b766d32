# The prompt's words. Changing any of them changes scores: raise the version of the tasks that use them.
en:
  opening: "You advise one player in {game}, a 5v5 battle arena. Choose the macro action that this player should take next."
  candidates: "Actions: {names}."
  separator: ", "
  legend: >-
    Hero means fighting enemy heroes there, Minions clearing waves, Group(ing) gathering with teammates,
    High-ground a base. The state shows what our team can see. (x,y) runs from 0 to 99, with blue at the lower left.
    Towers are each lane's first standing one. Waves go from 0 (our base) to 100 (theirs). Scores are [ours,theirs].
  reason: >-
    Weigh our role and health, nearby and missing enemies, towers, waves and monster timers. Reason briefly inside
    <think></think>. Then give the best action, or the best two separated by a comma, inside <answer></answer>.
  choose: Reply with the name of one action and nothing else.
  state: "State: "
  cue: "Action:"
  words: {}
zh:
  opening: 你在为5v5对战游戏《{game}》中的一名玩家出谋划策。请选择该玩家接下来应采取的宏观行动。
  candidates: 可选行动：{names}。
  separator: 、
  legend: >-
    局面只包含我方可见的信息。坐标(x,y)的范围是0到99，蓝方在左下角。防御塔只列出每路最靠前的一座。兵线进度从0（我方基地）到100（敌方基地）。比分的格式为[我方,敌方]。
  reason: >-
    请考虑自己的分路和血量、附近和消失的敌人、防御塔、兵线以及野怪刷新时间。先在<think></think>中简要推理，再在<answer></answer>中给出最佳行动，或用逗号分隔的两个最佳行动。
  choose: 只回答一个行动的名称。
  state: 局面：
  cue: 行动：
  words:
    {time: 时间, side: 阵营, blue side: 蓝方, red side: 红方, me: 自己, allies: 队友, enemies: 敌人, towers: 防御塔,
     waves: 兵线, monsters: 野怪, vision: 视野, score: 比分, events: 最近事件, hero: 英雄, role: 分路, lv: 等级,
     hp: 血量, mana: 法力, gold: 经济, unspent: 金币, kills: 击杀, deaths: 死亡, dragons: 龙, buffs: 增益, zone: 区域,
     xy: 坐标, dead: 阵亡, unseen: 不可见, up: 存活, fallen: 已摧毁, s: 秒, ally: 我方, enemy: 敌方, killed: 击杀,
     took: 拿下, top: 上路, mid: 中路, bot: 下路, jungle: 打野, support: 辅助, outer: 一塔, inner: 二塔, base: 高地塔,
     inhibitor: 召唤水晶, nexus: 门牙塔, crystal: 水晶, top_lane: 上路, mid_lane: 中路, bot_lane: 下路,
     top_river: 上河道, bot_river: 下河道, ally_jungle: 我方野区, enemy_jungle: 敌方野区, ally_base: 我方高地,
     enemy_base: 敌方高地, lord: 主宰, tyrant: 暴君, dragon_king: 风暴龙王, red: 红buff, blue: 蓝buff, camp: 小野,
     void_spirit: 空间之灵, crimson_raptor: 红隼}
