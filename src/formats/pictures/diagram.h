/*
 * What every picture of a model shows, whatever its format.
 */
#ifndef BAYES_DIAGRAM_H
#define BAYES_DIAGRAM_H

#include "formats/text.h"
#include "model/edges.h"

#define TEXT_COLOR "#1f2933"
#define EDGE_COLOR "#52667a"
#define FAINT_COLOR "#c3ccd6"

typedef struct Look
{
	const char *role;
	const char *fill;
	const char *stroke;
	bool dashed;
	bool heavy;
} Look;

typedef struct Diagram
{
	const Schema *schema;
	int target;
	bool directed;
	int n_edges;
	const Edge *edges;
	double strongest;
	int hub; /* a class, seen or hidden, that points at every other variable; or -1 */
} Diagram;

extern Diagram diagram_of(const Model *model);
extern Look variable_look(const Diagram *diagram, int var);
extern double edge_strength(const Diagram *diagram, const Edge *edge); /* from 0 to 1 */
extern double edge_width(const Diagram *diagram, const Edge *edge);
extern bool edge_is_backdrop(const Diagram *diagram, const Edge *edge);

#endif
