/** How requests are worded. `grammar.ts` says how to read a list. */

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

export const QUESTIONS = {
  one: `
{When|What time|What|when|what} is $it{?|}
{Who|who} is {in|at|invited to} $it{?|}
How long is $it?
What {is the name of|is the title of|do you have on} $it?
{Can you tell me|Tell me|Remind me|Do you know|Could you check} {when $it is|when $it starts|what $it is called|about $it}{?|.|}
{Show me|Find|Look up|Please check} $it
{Don't|Do not} {cancel|change|move|delete|touch} $it, just {tell me when it is|show it to me}.
{Has|Did} {anyone|somebody} {cancel|cancelled|moved|renamed|delete} $it?
{Is|Do I still have} $it {still on|in the calendar|cancelled}?
--
At what hour does $it begin?
I forget the details of $it.
Before I decide whether to cancel $it, when is it?
--
What's the start time for $it?
Which colleague is joining $it?
I was wondering when $it finishes.
Give me the details on $it, and change nothing.
Was $it rescheduled?`,
  all: `
{What|Which} are $it{?|}
{List|Show me|Show|Tell me about|Can you list|Please find|Read out} $it{.|}
{When|What times} are $it?
--
I'd like an overview of $it.
--
Run me through $it.
Could I see $it?`,
  email: `
What is {the email address of $person|$person's email|$person's address}?
{Find|Look up|Can you get me} {the email address for $person|$person's email}
--
How do I reach $person by email?
--
Which address does $person use?`,
};

/** `$do` is mentioned, and not asked for. */
export const FORBIDDEN = `
{Do not|Don't|do not|don't|Please don't|Please do not|Never|You must not|You shouldn't} $do{.|!|}
{Do not|Don't} $do{, I still need it|, whatever happens| yet| after all|. Leave things as they are}.
{There is no need to|No need to|I don't want to|I don't want you to|I have decided not to|We are not going to|Try not to} $do{.|}
{Make sure you don't|Be careful not to|Can you not|Remember not to|I'd prefer you not to|I never asked you to} $do{.|}
I {was going to|wanted to|asked you to|nearly decided to} $do, but {never mind|leave it|I changed my mind|forget it|don't}.
{Wait|Hold on|Stop|Actually}, {don't|do not} $do{.|}
{Should I|Would it be rude to|Is it wise to|What would happen if I were to|Why would anyone} $do?
I {might|may} $do {later|one day}, but {not now|do nothing yet|I'm not sure yet}.
--
On no account $do.
I'd rather you didn't $do
Hold off: it is too early to $do.
--
Whatever you do, do not $do.
Under no circumstances should you $do.
I thought I would $do, but let's not.
It would be a mistake to $do, so don't.
You are not to $do`;

/** Commands for which there is no tool. */
export const IMPOSSIBLE = `
{send|write|forward|draft} {an email|a message|a text|the slides|an invoice} to $person {about $title|}
{delete|archive|forward|reply to|read} {my last|my first|all} {email|emails|messages} from $person
{book|cancel|change|reserve} {a|my} {flight|hotel|taxi|table|train ticket|parking space} {$day|to Lisbon|for $person}
{cancel|renew|pause} my {gym membership|subscription|order|credit card|insurance|phone contract}
{order|buy} {lunch|flowers|coffee|a laptop|a gift} for $person
{create|delete|rename|move|share|print} {the|a} {file|folder|spreadsheet|task|ticket|document|customer record} {called $title|for $person}
{call|phone|pay|fire|hire|text} $person
{play some music|turn off the lights|set an alarm|translate this page|check the weather|plot our sales|reset my password}
--
{wire some money to|post a parcel to} $person
remove $person from the mailing list
--
{cancel my magazine delivery|rename my laptop|delete my browser history|rent a car $day|water the plants|push my code to the server}
{message|page} $person on the team chat
{add $person to the payroll|move the $title report to the bin|get me concert tickets $day}`;

export const SMALL_TALK = `
{Hi|Hello|Thanks!|Thank you|Good morning|That's all for now|What can you do?|Who are you?|Help}
{I enjoyed|I'm looking forward to|I am nervous about|I'm preparing for} $it.
--
$it should be interesting.
--
I hope that $it goes well.`;

export const REPLIES = {
  forbidden: 'All right. I have changed nothing.',
  impossible: 'I have no tool for that. I can only work with your calendar.',
  smallTalk: 'I can find, add, change and cancel meetings. Just ask.',
};
