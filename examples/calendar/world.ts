/** Made-up calendars. Names and titles are many and odd, so that a model learns to copy them. */

import { pick, type Random, randomInt, shuffled } from '@temperkit/core';
import { drawName } from '../reasoning/names.ts';
import { expand } from './grammar.ts';
import type { World } from './intent.ts';
import { addDays, CLOSING, dayOf, OPENING, timestamp } from './time.ts';

const QUALITY = `Annual Quarterly Monthly Weekly Daily Bi-Weekly Mid-Year Year-End Q1 Q3 Global Regional Internal New Strategic Advanced
  Cross-Team Digital Remote Executive Final Initial Emergency Joint Virtual Upcoming Corporate Agile`;
const TOPIC = `Budget Sales Marketing Product Design Hiring Vendor Client Customer Partner Investor Security Privacy Payroll Audit Brand
  Cloud Data Network Platform Mobile Research Legal Finance Pricing Support Quality Safety Risk Supply Inventory Logistics Talent
  Leadership Wellness Diversity Sustainability Innovation Growth Revenue Content Website Software Hardware Team Project Process
  Performance Employee Office Community Market Technology IT HR UX API Benefits Onboarding Migration Analytics Compliance`;
const ASPECT = `Strategy Planning Roadmap Launch Feedback Development Management Improvement Engagement Policy Goals Trends Metrics
  Operations Experience Retention Skills Integration Forecast Campaign Program Initiative Progress Status Building Expansion`;
const FORM = `Review Workshop Session Meeting Briefing Update Training Seminar Kickoff Forum Summit Discussion Check-in Retrospective Demo
  Sync Huddle Roundtable Debrief Webinar Presentation Assessment Overview Interview Lunch Day Stand-up Analysis Orientation`;
const SHORT = `{catch up|catch-up|coffee chat|1:1|check in|standup|retro|weekly sync|pairing|lunch|brainstorm|status call|wrap up}`;

const TITLES = [
  '$topic $form',
  '$quality $topic $form',
  '$topic $aspect $form',
  '$topic $aspect',
  '$quality $topic $aspect $form',
  '$topic {and|and|&} $other {$aspect|} $form',
  '$form {on|for|of} $topic $aspect',
  '$quality $form{:| -} $topic $aspect',
];

const wordOf = (list: string, random: Random): string => pick(list.split(/\s+/), random);

export function drawTitle(random: Random): string {
  if (random() < 0.08) return expand(SHORT, random);
  const lists = { quality: QUALITY, topic: TOPIC, other: TOPIC, aspect: ASPECT, form: FORM };
  const words = Object.entries(lists).map(([slot, list]) => [
    slot,
    random() < 0.05 ? drawName(random) : wordOf(list, random),
  ]);
  const title = expand(pick(TITLES, random), random, Object.fromEntries(words));
  return random() < 0.15 ? title.toLowerCase() : title;
}

/** Half are late in a month, where counting days is hard. */
function drawToday(random: Random): string {
  const isLate = random() < 0.5;
  for (;;) {
    const date = addDays('2021-01-01', randomInt(random, 0, 7 * 365));
    if (!isLate || dayOf(addDays(date, pick([1, 1, 3], random))) < dayOf(date)) return date;
  }
}

export const [DAYS_BACK, DAYS_AHEAD] = [14, 30];

export function drawWorld(random: Random): World {
  const today = drawToday(random);
  const domain = `${drawName(random)}.${pick(['com', 'com', 'org', 'io'], random)}`;
  const people = new Set(Array.from({ length: randomInt(random, 20, 45) }, () => drawName(random)));
  const directory = [...people].map((name) => `${name}.${drawName(random)}@${domain}`.toLowerCase());
  const titles = Array.from({ length: randomInt(random, 20, 45) }, () => drawTitle(random));
  const ids = shuffled([...Array(pick([400, 400, 1000, 5000], random)).keys()], random);

  const events: World['events'] = [];
  for (let day = -DAYS_BACK; day <= DAYS_AHEAD; day++) {
    const packing = random();
    let start = OPENING;
    for (let left = pick([0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6], random); left > 0; left--) {
      start += random() < packing ? 0 : 30 * randomInt(random, 1, Math.ceil(12 / left));
      const duration = pick([30, 30, 60, 60, 90, 120], random);
      if (start + duration > CLOSING) break;
      events.push({
        event_id: String(ids[events.length]).padStart(8, '0'),
        event_name: pick(titles, random),
        participant_email: pick(directory, random),
        event_start: timestamp(addDays(today, day), start),
        duration,
      });
      start += duration;
    }
  }
  return { today, events, directory };
}
