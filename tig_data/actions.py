"""The 44 macro actions. Ids, keys and English names are those of the paper's Table 5."""

from typing import NamedTuple

NONE = "none"


class Action(NamedTuple):
    id: int
    key: str
    category: str
    name: str
    name_zh: str


ACTIONS = (
    Action(0, NONE, "none", "None", "无"),
    Action(1, "lord", "dragon", "Lord", "主宰"),
    Action(2, "tyrant", "dragon", "Tyrant", "暴君"),
    Action(3, "dragon_king", "dragon", "Dragon King", "风暴龙王"),
    Action(4, "crystal", "tower", "Crystal", "推水晶"),
    Action(5, "top_tower", "tower", "Top Tower", "上路推塔"),
    Action(6, "mid_tower", "tower", "Mid Tower", "中路推塔"),
    Action(7, "bot_tower", "tower", "Bot Tower", "下路推塔"),
    Action(8, "defend_crystal", "defense", "Defend Crystal", "守水晶"),
    Action(9, "defend_top_tower", "defense", "Defend Top Tower", "上路守塔"),
    Action(10, "defend_mid_tower", "defense", "Defend Mid Tower", "中路守塔"),
    Action(11, "defend_bot_tower", "defense", "Defend Bot Tower", "下路守塔"),
    Action(12, "top_hero", "hero", "Top Hero", "上路交战"),
    Action(13, "mid_hero", "hero", "Mid Hero", "中路交战"),
    Action(14, "bot_hero", "hero", "Bot Hero", "下路交战"),
    Action(15, "river_top_hero", "hero", "River Top Hero", "上河道交战"),
    Action(16, "river_bot_hero", "hero", "River Bot Hero", "下河道交战"),
    Action(17, "allied_jungle_hero", "hero", "Allied Jungle Hero", "我方野区交战"),
    Action(18, "enemy_jungle_hero", "hero", "Enemy Jungle Hero", "敌方野区交战"),
    Action(19, "ally_high_ground_hero", "hero", "Ally High-ground Hero", "我方高地交战"),
    Action(20, "enemy_high_ground_hero", "hero", "Enemy High-ground Hero", "敌方高地交战"),
    Action(21, "top_minions", "line", "Top Minions", "上路清线"),
    Action(22, "mid_minions", "line", "Mid Minions", "中路清线"),
    Action(23, "bot_minions", "line", "Bot Minions", "下路清线"),
    Action(24, "ally_high_ground_minions", "line", "Ally High-ground Minions", "我方高地清线"),
    Action(25, "enemy_high_ground_minions", "line", "Enemy High-ground Minions", "敌方高地清线"),
    Action(26, "allied_red", "buff", "Allied Red", "我方红buff"),
    Action(27, "enemy_red", "buff", "Enemy Red", "敌方红buff"),
    Action(28, "allied_blue", "buff", "Allied Blue", "我方蓝buff"),
    Action(29, "enemy_blue", "buff", "Enemy Blue", "敌方蓝buff"),
    Action(30, "allied_camps", "jungle", "Allied Camps", "刷野"),
    Action(31, "enemy_camps", "jungle", "Enemy Camps", "反野"),
    Action(32, "void_spirit", "jungle", "Void Spirit", "空间之灵"),
    Action(33, "crimson_raptor", "jungle", "Crimson Raptor", "红隼"),
    Action(34, "top_grouping", "grouping", "Top Grouping", "上路集合"),
    Action(35, "mid_grouping", "grouping", "Mid Grouping", "中路集合"),
    Action(36, "bot_grouping", "grouping", "Bot Grouping", "下路集合"),
    Action(37, "river_top_grouping", "grouping", "River Top Grouping", "上河道集合"),
    Action(38, "river_bot_grouping", "grouping", "River Bot Grouping", "下河道集合"),
    Action(39, "allied_jungle_group", "grouping", "Allied Jungle Group", "我方野区集合"),
    Action(40, "enemy_jungle_group", "grouping", "Enemy Jungle Group", "敌方野区集合"),
    Action(41, "ally_high_ground_group", "grouping", "Ally High-ground Group", "我方高地集合"),
    Action(42, "enemy_high_ground_group", "grouping", "Enemy High-ground Group", "敌方高地集合"),
    Action(43, "recall", "recall", "Recall", "回城"),
)

BY_KEY = {action.key: action for action in ACTIONS}
KEYS = tuple(BY_KEY)

# In the order of the paper's table, which is also its order of importance.
CATEGORIES_ZH = {
    "dragon": "龙",
    "tower": "推塔",
    "defense": "防守",
    "hero": "交战",
    "line": "清线",
    "buff": "增益",
    "jungle": "野怪",
    "grouping": "集合",
    "recall": "回城",
}
