/** Tool names and result formats that no training meets: one pair to tune on, and one for the test. */
import type { Modules } from '@temperkit/harness';

const SYNONYMS: Record<string, { validation: string; test: string }> = {
  search_events: { validation: 'query_agenda', test: 'lookup_meetings' },
  get_event_information_by_id: { validation: 'read_entry', test: 'meeting_details' },
  create_event: { validation: 'add_entry', test: 'book_meeting' },
  delete_event: { validation: 'drop_entry', test: 'remove_meeting' },
  update_event: { validation: 'edit_entry', test: 'modify_meeting' },
  find_email_address: { validation: 'query_contacts', test: 'lookup_person' },
};

export default {
  names: {
    validation: (name) => SYNONYMS[name]?.validation ?? name,
    test: (name) => SYNONYMS[name]?.test ?? name,
  },
  results: {
    validation: {
      write: (text) => `output: |\n${text.replaceAll(/^/gm, '  ')}`,
      read: (shown) => shown.slice(shown.indexOf('\n') + 1).replaceAll(/^ {2}/gm, ''),
    },
    test: {
      write: (text) => JSON.stringify([{ type: 'text', text }]),
      read: (shown) => JSON.parse(shown)[0].text,
    },
  },
} satisfies Partial<Modules>;
