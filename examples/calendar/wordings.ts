/** How requests for a change are worded. `grammar.ts` says how to read a list. */

export const MEETING = '{meeting|meeting|meeting|event|event|appointment|call}';
const CANCEL = '{cancel|cancel|cancel|delete|delete|remove|drop|scrap|clear|get rid of|call off}';
const SCHEDULE = '{schedule|create|book|add|set up|put in|arrange|make}';
const CALLED = '{called|called|called|named|titled}';
const ASK = '{Can you|Could you|Please|Would you|Can you please}';

/** What to do with `$it`, as a bare command. */
export const COMMANDS = {
  cancel: `${CANCEL} $it\n${CANCEL} $it\n${CANCEL} $it from my {calendar|schedule}\ntake $it off my calendar`,
  rename: `{rename|retitle} $it {to|to|as} $title\n{change|update|set} the {name|name|title} of $it to $title\ngive $it the name $title`,
  later: `{push back|delay|postpone|move|move|shift|reschedule} $it by $span\n{push|move|put} $it back {by|} $span\n{move|start} $it $span later`,
  earlier: '{move|start} $it $span earlier\nbring $it forward by $span',
  move: '{move|reschedule|shift} $it to $time\nchange the {start|time} of $it to $time',
  resize: 'make $it $span long\n{change|set} the {length|duration} of $it to $span',
};

/** The same, with the meeting brought up first. `$do` is the command about `$them`. */
export const ASIDES = {
  cancel: `
I {can't|won't be able to|can no longer} {make|attend|go to} $it{.|,} ${ASK} $do{?|.|}
I {don't need|no longer need|don't want} $it {any more|anymore|}. ${ASK} $do{?|.|}
{There is no point in|We can do without|Something clashes with} $it{, so|. Please} $do.
--
I'm going to miss $it, so go ahead and $do
About $it: not happening. Will you $do?`,
  other: `
I {need|want|have} to {change|sort out|fix} $it. ${ASK} $do{?|.|}
{Find|Look up|Get} $it and $do{.|}
{For|Regarding|About} $it, {please|can you|} $do{.|}
--
There's a problem with $it. Will you $do?`,
};

/** A command, `$do`, as people put it. */
export const REQUESTS = `
$do
$do{.|}
$do{, please| please|. Thanks!| for me}
{please|Please|Kindly} $do{.|}
{Can|Could|can|Would} you {please|} $do{?| for me?| please?|}
{Can|Could|can|Would} you {please|} $do?
I {need|want|would like|have} to $do{.|. Can you do that?|. Can you do that for me please?|. Could you help?|. Can you take care of it?}
I{'d like| need| want} you to $do{.|}
{Don't forget to|Remember to|Make sure to|Go ahead and|Let's|Time to} $do{.|}
{Is it possible to|Are you able to|Any chance you could|Why don't you|Can we} $do?
{I'd appreciate it if you would|It would help if you could|I was hoping you could|Be so kind as to|Your next job is to|The plan is to} $do{.|}
{No need to ask, just|Don't wait, just|Don't hesitate to|I'm sure now, so|No problem, just|I have decided to|It's best to|We should} $do{.|}
--
Do me a favour and $do.
It would be great if you could $do
I think we had better $do. Would you sort that out?
Hey, will you $do? Cheers`;

/** Said before a request, and of no consequence. */
export const OPENERS = `
{Hi.|Hello!|Hey,|Good morning.|Quick one:|Sorry,|Okay,}
{Something has come up.|Plans have changed.|I'm not feeling well.|My week is a mess.|I am double-booked.|I made a mistake.}
{I don't have much time.|I'm running behind.|I can't do it myself.|We have changed our minds.|It's not going to work as it is.}
--
{Bad news.|I've had a rethink.|Things are hectic here.|Don't ask why.}`;

/** A first sentence that names what the request then refers back to. */
export const LEADS = {
  person: `
$person {is leaving|has left|is moving to another team|is on leave|is off sick|quit|is travelling|is no longer on the project|is busy}.
I {just heard from|spoke to|got a message from|don't work with|need a break from|have been talking with} $person {today|this week|lately|}.
{It's about|This concerns|You know} $person.
--
Apparently $person won't be around.
My plans with $person have changed.`,
  title: `
{The|Our|My} $title {meetings|events|sessions} {are not useful|have run their course|need attention|aren't working|take too long}.
{We|I} {have been thinking about|are done with|don't get much from|need to look at} {the|our|} $title {meetings|events}.
--
Nobody is happy with the $title meetings.`,
  day: `
I {am away|have a conflict|am travelling|am very busy|have a dentist's appointment|need some time|won't be in} $day.
{Something has come up|There's too much going on|My plans have changed} $day.
--
It turns out that I've got visitors $day.`,
  meet: `
I {need|want|ought|would like|might have} to {see|meet|talk to|meet with|catch up with|speak with} $person {soon|again|}.
I {haven't|have not} {seen|met|spoken to|met with|heard from} $person {in a while|for ages|lately|recently}.
$person {wants to meet|asked for some time|and I should talk|is in town}.
--
It's about time that $person and I got together.`,
};

export const CREATE = `
${SCHEDULE} a $length ${MEETING} ${CALLED} $title $day at $time with $person
${SCHEDULE} a $length ${MEETING} ${CALLED} $title with $person $day at $time
${SCHEDULE} a $length ${MEETING} with $person {$day at $time|at $time $day}{,|} ${CALLED} $title
${SCHEDULE} {a meeting|an event} ${CALLED} $title with $person {$day at $time|at $time $day} {for|lasting} $span
${SCHEDULE} $title with $person $day at $time for $span
${SCHEDULE} a $length ${MEETING} $day at $time with $person and {call|name} it $title`;

const SLOT =
  '{for|in|at} {my|the} {first|first|earliest|next} {free|free|available|open} {slot|slot|time} {from|from|starting|} tomorrow';
const HALF_HOUR = '{30-minute|30-minute|30 minute|half-hour|half hour}';
export const CATCH_UP = `
${SCHEDULE} a ${HALF_HOUR} ${MEETING} {$with|} ${CALLED} $title ${SLOT}
${SCHEDULE} a ${HALF_HOUR} ${MEETING} ${CALLED} $title {$with|} ${SLOT}
${SCHEDULE} a ${HALF_HOUR} ${MEETING} {$with|} ${SLOT}{,| and} {called|call it} $title`;

const MET = '{met with|met with|met|seen|had a meeting with|caught up with}';
const LATELY = '{in|in|within|over} the {last|last|past} $days days';
export const UNLESS_MET = `
{If|if} I {haven't|have not} ${MET} $person ${LATELY}, {please|can you|} $do{.|}
{If|if} I {haven't|have not} ${MET} $person ${LATELY}, $do
{Have I|have I} ${MET} $person ${LATELY}? If {not|I haven't}, {please|can you|} $do{.|}
{Can you check|Check|Please check|See|Find out} {if|whether} {I've|I have} ${MET} $person ${LATELY}{?|.} If not, {please|} $do{.|}
Unless {I've|I have} ${MET} $person ${LATELY}, $do{.|}
{Please|} $do{,|} {if I haven't|unless I have|but only if I have not} ${MET} $person ${LATELY}
--
I'm not sure that I ${MET} $person ${LATELY}. If I didn't, $do.
Did I meet $person ${LATELY}? Otherwise $do`;
