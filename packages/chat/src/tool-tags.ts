/** The tags of the tool conventions. They are plain text where a vocabulary lacks them. */
export const CALL_OPEN = '<tool_call>';
export const CALL_CLOSE = '</tool_call>';
export const RESULT_OPEN = '<tool_response>';
export const RESULT_CLOSE = '</tool_response>';
export const TOOL_TAGS = [CALL_OPEN, CALL_CLOSE, RESULT_OPEN, RESULT_CLOSE];

export const GRANITE_CALLS = '<|tool_call|>';
export const PYTHON_OPEN = '<|tool_call_start|>';
export const PYTHON_CLOSE = '<|tool_call_end|>';
/** Tags that a model writes though its template may never do so. */
export const UNWRITTEN_TAGS = [...TOOL_TAGS, GRANITE_CALLS, PYTHON_OPEN, PYTHON_CLOSE];
