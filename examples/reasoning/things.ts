/** What is counted, by kind. A plural that is not the name with an `s` follows a slash. */
const LISTS = {
  fruits: `apple, apricot, banana, blackberry/blackberries, blueberry/blueberries, cherry/cherries, coconut,
    cranberry/cranberries, fig, grape, grapefruit, guava, kiwi, lemon, lime, mango/mangoes, melon, nectarine, orange, papaya,
    peach/peaches, pear, pineapple, plum, pomegranate, raspberry/raspberries, strawberry/strawberries, tangerine, watermelon`,
  vegetables: `artichoke, beet, cabbage, carrot, cauliflower, cucumber, eggplant, garlic, head of broccoli/heads of broccoli,
    head of lettuce/heads of lettuce, cabbage head, leek, lettuce, onion, parsnip, potato/potatoes, pumpkin, radish/radishes,
    stalk of celery/stalks of celery, stalk of asparagus/stalks of asparagus, turnip, yam, zucchini`,
  animals: `bear, camel, cat, chicken, cow, crab, deer/deer, dog, donkey, duck, eagle, elephant, fish/fish, fox/foxes, frog,
    goat, goose/geese, horse, lion, lizard, monkey, mouse/mice, otter, owl, pig, rabbit, sheep/sheep, snail, snake, tiger,
    turtle, wolf/wolves, zebra`,
  'musical instruments': `accordion, banjo, bassoon, cello, clarinet, drum, flute, guitar, harmonica, harp, oboe, piano,
    saxophone, tambourine, trombone, trumpet, tuba, ukulele, viola, violin, xylophone`,
  vehicles: 'bicycle, boat, bus/buses, car, helicopter, motorcycle, scooter, taxi, tractor, train, truck, van',
  tools: 'axe, chisel, crowbar, drill, hammer, rake, saw, screwdriver, shovel, wrench/wrenches',
};

const HOUSEHOLD = `bed, bench/benches, blender, bookcase, chair, clock, couch/couches, desk, dishwasher, freezer, fridge, kettle,
  lamp, microwave, mirror, oven, pillow, rug, sofa, stove, table, television, toaster, umbrella, wardrobe`;

export interface Thing {
  one: string;
  many: string;
  /** In one word. */
  kind: string;
}

const thingsIn = (list: string, kind: string): Thing[] =>
  list.split(/,\s+/).map((entry) => {
    const [one = entry, many = `${one}s`] = entry.split('/');
    return { one, many, kind };
  });

export const KINDS = Object.entries(LISTS).map(([name, list]) => ({
  name,
  things: thingsIn(list, name.replace(/^\w+ |s$/g, '')),
}));
export const HOUSEHOLD_THINGS = thingsIn(HOUSEHOLD, 'household');
