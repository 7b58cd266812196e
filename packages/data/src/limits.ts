/** Characters in one row. It bounds the memory that an unclosed quote or bracket can take. */
export const MAX_ROW_LENGTH = 64 * 2 ** 20;

/** Levels of arrays and objects in one row. */
export const MAX_NESTING = 100;

/** Lines of title and notes above a table's header. */
export const MAX_TITLE_LINES = 50;

/** Characters read ahead to recognise a file's layout. */
export const HEAD_LENGTH = 2 ** 18;

/** Bytes read ahead to recognise a file's encoding. */
export const ENCODING_SAMPLE_BYTES = 32 * 2 ** 20;

/** Rows read ahead to learn a table's decimal mark, or how a file names the right option. */
export const SAMPLE_ROWS = 1000;

/** Rows read between two turns of the event loop. */
export const ROWS_PER_TURN = 256;

/** Of Node's heap, when a file is read whole. The rest is for whatever is made of its rows. */
export const MAX_HEAP_SHARE = 0.5;

/** Rows whose images are read or fetched at the same time. */
export const ROWS_AT_ONCE = 8;
