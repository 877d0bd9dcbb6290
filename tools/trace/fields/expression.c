// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/trace/fields/expression.h"

#define DEPTH_MAX	200
#define NODES_MAX	100000
#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define STRUCT_PAGE	64

/* After a failure, all that is left to read is the end. */
struct parser {
	const char *at;
	const struct field *fields;
	struct objalloc *memory;
	uint32_t depth, nodes;
	bool failed;
};

/* The operators that bind tightest come first, and a longer one comes before its own prefix. */
static const struct {
	char text[3];
	uint8_t level;
} operators[] = {
	{ "*", 10 }, { "/", 10 }, { "%", 10 }, { "+", 9 }, { "-", 9 }, { "<<", 8 }, { ">>", 8 },
	{ "<=", 7 }, { ">=", 7 },
	{ "<", 7 }, { ">", 7 }, { "==", 6 }, { "!=", 6 }, { "&&", 2 }, { "||", 1 }, { "&", 5 },
	{ "^", 4 }, { "|", 3 },
};

static void *allocate(struct parser *parser, size_t size)
{
	void *memory = objalloc_alloc(parser->memory, size);

	if (!memory)
		xmalloc_failed(size);
	return memset(memory, 0, size);
}

static void fail(struct parser *parser)
{
	parser->failed = true;
	parser->at = "";
}

static struct node *new_node(struct parser *parser, int type, struct node *operands)
{
	struct node *node = allocate(parser, sizeof(*node));

	if (++parser->nodes > NODES_MAX)
		fail(parser);
	*node = (struct node) { .type = type, .operands = operands };
	return node;
}

static struct node *constant(struct parser *parser, struct value value)
{
	struct node *node = new_node(parser, NODE_VALUE, NULL);

	node->value = value;
	return node;
}

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
	return *parser->at;
}

static bool take(struct parser *parser, const char *text)
{
	if (peek(parser) != *text || strncmp(parser->at, text, strlen(text)))
		return false;
	parser->at += strlen(text);
	return true;
}

static void expect(struct parser *parser, const char *text)
{
	if (!take(parser, text))
		fail(parser);
}

/* Empty if none is next. */
static const char *take_word(struct parser *parser)
{
	size_t length = peek(parser) && !isdigit((unsigned char)*parser->at) ?
			strspn(parser->at, LETTERS) : 0;
	char *word = memcpy(allocate(parser, length + 1), parser->at, length);

	parser->at += length;
	return word;
}

static char take_character(struct parser *parser)
{
	static const char escapes[] = "n\nt\tr\r0\0";
	char character = *parser->at++;
	const char *escape;

	if (character != '\\' || !*parser->at)
		return character;
	character = *parser->at++;
	escape = isalnum((unsigned char)character) ? strchr(escapes, character) : NULL;
	return escape ? escape[1] : character;
}

/* Strings in a row are one. */
static struct node *parse_string(struct parser *parser)
{
	VECTOR(char) text = { 0 };
	char *kept;

	while (take(parser, "\"")) {
		while (*parser->at && *parser->at != '"')
			vector_push(&text, take_character(parser));
		expect(parser, "\"");
	}
	kept = memcpy(allocate(parser, text.count + 1), vector_reserve(&text, 0) - text.count,
		      text.count);
	free(text.at);
	return constant(parser, bytes_value(kept, text.count + 1, 1));
}

static struct node *parse_number(struct parser *parser)
{
	bool is_decimal = *parser->at != '0', is_long, is_unsigned;
	char *suffix;
	uint64_t number = strtoull(parser->at, &suffix, 0);
	size_t length = strspn(suffix, "uUlL");

	is_unsigned = strcspn(suffix, "uU") < length;
	is_long = strcspn(suffix, "lL") < length ||
		  number > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX);
	parser->at = suffix + length;
	return constant(parser, number_value(number, is_long ? 8 : 4, !is_unsigned &&
					     number <= (is_long ? INT64_MAX : INT32_MAX)));
}

/* Adds one word of a type's name to @type. Any other typedef is taken for an unsigned long. */
static bool add_to_type(struct value *type, const char *word)
{
	const char *bare = word + strspn(word, "_"), *digits = bare + strcspn(bare, "0123456789");
	int bits = atoi(digits);
	size_t length = strlen(word);

	if (!strcmp(word, "unsigned") || !strcmp(word, "signed"))
		type->is_signed = *word == 's';
	else if (!strcmp(word, "char") || !strcmp(word, "bool") || !strcmp(word, "void") ||
		 !strcmp(word, "short"))
		type->size = *word == 's' ? 2 : 1;
	else if (!strcmp(word, "long"))
		type->size = 8;
	else if ((bits == 8 || bits == 16 || bits == 32 || bits == 64) && digits - bare <= 4 &&
		 islower((unsigned char)*bare))
		*type = number_value(0, bits / 8, *bare == 's' || *bare == 'i');
	else if (length > 2 && !strcmp(word + length - 2, "_t"))
		*type = number_value(0, 8, !strcmp(word, "ssize_t") || !strcmp(word, "loff_t"));
	else
		return !strcmp(word, "int") || !strcmp(word, "const");
	return true;
}

/*
 * After an opening parenthesis, takes a type and the closing one. If there is no type, it takes
 * nothing.
 */
static bool take_type(struct parser *parser, struct value *type)
{
	const char *start = parser->at, *word;
	bool is_type = false;
	uint32_t stride = 0;

	*type = number_value(0, sizeof(int), true);
	while (*(word = take_word(parser))) {
		if (!strcmp(word, "struct") || !strcmp(word, "enum"))
			stride = !strcmp(take_word(parser), "page") ? STRUCT_PAGE : 0;
		else if (!add_to_type(type, word) && !is_type)
			break;
		is_type = true;
	}
	while (is_type && take(parser, "*")) {
		stride = stride ?: type->size;
		*type = number_value(0, sizeof(uint64_t), false);
		type->stride = stride;
	}
	if (is_type && take(parser, ")"))
		return true;
	parser->at = parser->failed ? "" : start;
	return false;
}

static struct node *parse_expression(struct parser *parser);
static struct node *parse_unary(struct parser *parser);

/* Parses a list up to and including @end. */
static struct node *parse_list(struct parser *parser, const char *end)
{
	struct node *first = NULL, **link = &first;

	while (!parser->failed && (*end ? !take(parser, end) : peek(parser))) {
		*link = parse_expression(parser);
		link = &(*link)->next;
		if (peek(parser) != *end)
			expect(parser, ",");
	}
	return first;
}

static struct node *parse_field(struct parser *parser, const char *name)
{
	struct node *node = new_node(parser, NODE_FIELD, NULL);

	node->field = field_named(parser->fields, name);
	/* Where a structure has its members is not in the format. */
	while (take(parser, ".") || take(parser, "->")) {
		take_word(parser);
		node->field = NULL;
	}
	return node->field ? node : constant(parser, (struct value) { 0 });
}

/* A name that is no field's is an enum or a variable that the kernel left in. */
static struct node *parse_name(struct parser *parser)
{
	const char *name = take_word(parser);
	struct node *node;
	struct value type;

	if (!*name)
		fail(parser);
	if (!strcmp(name, "REC") && take(parser, "->"))
		return parse_field(parser, take_word(parser));
	if (!take(parser, "("))
		return !strcmp(name, "true") || !strcmp(name, "false") ?
		       constant(parser, number_value(*name == 't', sizeof(int), true)) :
		       parse_field(parser, name);
	if (!strcmp(name, "sizeof") && take_type(parser, &type))
		return constant(parser, number_value(type.size, sizeof(uint64_t), false));
	node = new_node(parser, NODE_CALL, parse_list(parser, ")"));
	node->name = name;
	return node;
}

/* Tables of flags are long, and all constant. */
static struct node *operation(struct parser *parser, int type, struct node *left,
			      struct node *right)
{
	if (left->type == NODE_VALUE && (!right || right->type == NODE_VALUE) &&
	    type != NODE_ADDRESS) {
		left->value = value_operate(type, left->value, right ? right->value : left->value);
		return left;
	}
	left->next = right;
	return new_node(parser, type, left);
}

static struct node *parse_parentheses(struct parser *parser)
{
	struct node *node;
	struct value type;

	if (!take_type(parser, &type)) {
		if (take(parser, "REC)") && take(parser, "->"))
			return parse_field(parser, take_word(parser));
		node = parse_expression(parser);
		expect(parser, ")");
		return node;
	}
	node = parse_unary(parser);
	if (node->type != NODE_VALUE) {
		node = new_node(parser, NODE_CAST, node);
		node->value = type;
	} else {
		node->value = value_cast(node->value, type);
	}
	return node;
}

static struct node *parse_primary(struct parser *parser)
{
	struct node *node;

	if (peek(parser) == '"')
		return parse_string(parser);
	if (isdigit((unsigned char)peek(parser)))
		return parse_number(parser);
	if (take(parser, "{"))
		return new_node(parser, NODE_LIST, parse_list(parser, "}"));
	if (take(parser, "("))
		return parse_parentheses(parser);
	if (!take(parser, "'") || !*parser->at)
		return parse_name(parser);
	node = constant(parser, number_value(take_character(parser), sizeof(int), true));
	expect(parser, "'");
	return node;
}

/* So that neither parsing nor evaluating runs out of stack. The caller puts the depth back. */
static bool descend(struct parser *parser)
{
	if (++parser->depth > DEPTH_MAX)
		fail(parser);
	return !parser->failed;
}

static struct node *parse_unary(struct parser *parser)
{
	uint32_t depth = parser->depth;
	char sign = peek(parser);
	struct node *node;

	if (!descend(parser))
		return constant(parser, (struct value) { 0 });
	if (sign && strchr("!~-+&*", sign)) {
		parser->at++;
		node = parse_unary(parser);
		if (sign == '*')
			node = operation(parser, '[', node,
					 constant(parser, number_value(0, sizeof(int), true)));
		else if (sign == '-')
			node = operation(parser, NODE_NEGATE, node, NULL);
		else if (sign != '+')
			node = operation(parser, sign == '&' ? NODE_ADDRESS : sign, node, NULL);
	} else {
		for (node = parse_primary(parser); take(parser, "[") && descend(parser);
		     expect(parser, "]"))
			node = operation(parser, '[', node, parse_expression(parser));
	}
	parser->depth = depth;
	return node;
}

/* Parses an expression whose operators bind at least as tightly as @level. */
static struct node *parse_binary(struct parser *parser, int level)
{
	struct node *left = parse_unary(parser);
	uint32_t depth = parser->depth;

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		const char *text = operators[i].text;

		if (peek(parser) != *text || strncmp(parser->at, text, strlen(text)))
			continue;
		if (operators[i].level < level || (left->type != NODE_VALUE && !descend(parser)))
			break;
		parser->at += strlen(text);
		left = operation(parser, text[1] ? OPERATOR(text[0], text[1]) : *text, left,
				 parse_binary(parser, operators[i].level + 1));
		i = -1;
	}
	parser->depth = depth;
	return left;
}

static struct node *parse_expression(struct parser *parser)
{
	struct node *condition = parse_binary(parser, 1), *last;

	if (!take(parser, "?") || !descend(parser))
		return condition;
	/* With nothing before the colon, there are two operands. */
	last = condition;
	if (peek(parser) != ':') {
		last->next = parse_expression(parser);
		last = last->next;
	}
	expect(parser, ":");
	last->next = parse_expression(parser);
	parser->depth--;
	return new_node(parser, '?', condition);
}

struct node *expressions_parse(const char *text, const struct field *fields,
			       struct objalloc *memory)
{
	struct parser parser = { .at = text, .fields = fields, .memory = memory };
	struct node *list = parse_list(&parser, "");

	return parser.failed ? NULL : list;
}
