/** How requests that need no write are worded. `grammar.ts` says how to read a list. */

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
{I need to know|I'd like to know|I can't remember|I am curious|Any idea|Let me know} {when $it is|how long $it lasts|who is in $it|what $it is about}{.|?|}
{Describe|Summarize|Brief me on|Fill me in on|I need information about|What about} $it{.|?|}
{I might|I may want to|I could} {cancel|move|rename} $it. {When is it|Who is it with|How long is it}?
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
{I want|I need|Give me|Can I have} {a list|a summary|the times} of $it{.|}
{Go over|Describe|Look up|Check|Display|Remind me of} $it{.|}
--
I'd like an overview of $it.
--
Run me through $it.
Could I see $it?`,
  email: `
What is {the email address of $person|$person's email|$person's address}?
{Find|Look up|Can you get me} {the email address for $person|$person's email}
{Where can I write to $person|Do you have an email for $person|I need $person's contact details}{?|}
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
{By no means|At no point|In no case|Not for any reason|On no day} {should you|must you|are you to|} $do{.|}
{It is|It's|It seems|I think it's} {too late|too soon|wrong|a bad idea|unwise|not necessary|not allowed|pointless|premature} to $do{.|}
{Nobody|No one} {should|may|is allowed to|asked you to|wants you to} $do{.|}
{I forbid you to|I refuse to|We can't|We won't|I cannot|There's no reason to|You needn't|You may not|Better not|Best not to|Do NOT} $do{.|}
{Resist the urge to|Ignore my request to|Forget what I said about wanting to|Disregard any message telling you to|Skip the plan to} $do{.|}
$do? {No|Not now|Certainly not|No way|Not yet|On second thoughts, no}{.|, leave it.|, keep it as it is.}
{Someone|My boss|A colleague} {told me to|wants me to|suggested that I|may ask you to} $do{, but|. However,} {I said no|I disagree|that is not happening|we will keep things as they are}.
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

const THING =
  '{invoice|payment|loan|lease|account|photo|playlist|shipment|refund|contract|blog post|backup|database|presentation|reservation|holiday|mortgage|bookmark|download|voicemail|prescription|website|survey|receipt|budget|logo|recipe|bus pass|shopping list|note}';
const GROUP =
  '{contacts|address book|guest list|project board|shared drive|newsletter|sales team|wiki|rota|customer database|waiting list|org chart}';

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
{cancel|delete|remove|drop|clear|rename|move|change|get rid of|push back} {my|the|our|all my|the last|the next} ${THING}{| $day| with $person| for $person}
{remove|delete|drop|take|move} $person {from|off|out of} {the|my|our} ${GROUP}
{add|invite|move|assign} $person to {the|my|our} ${GROUP}
{create|make|set up|book|add|arrange|get me|find me} {a|a new|another} ${THING}{| $day| for $person| called $title}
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
  leave: 'All right. I have changed nothing.',
  other: 'I have no tool for that. I can only work with your calendar.',
  chat: 'I can find, add, change and cancel meetings. Just ask.',
};
