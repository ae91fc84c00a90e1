package snapshot

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// A role is one of the source's, as far as it bears on what rows are seen.
type role struct {
	Name      string
	Superuser bool
	BypassRLS bool
	NoInherit bool
	MemberOf  []string
}

// guessRole stands in for what a dump does not say.
func guessRole(name string) role { return role{Name: name, Superuser: name == "postgres"} }

// dataRoles are the only predefined roles that a stub may join. Others run programs and read files.
var dataRoles = []string{"pg_read_all_data", "pg_write_all_data"}

func predefined(name string) bool { return strings.HasPrefix(name, "pg_") }

// addRoles makes stubs of all the source's roles, with their memberships.
func (c *cluster) addRoles(ctx context.Context, roles []role) error {
	for _, r := range roles {
		if err := c.addStub(ctx, r); err != nil {
			return err
		}
	}
	for _, r := range roles {
		for _, group := range r.MemberOf {
			if err := c.join(ctx, r.Name, group); err != nil {
				return err
			}
		}
	}
	return nil
}

// addStub makes sure that a role exists, and that Owner has its rights. A new one cannot log in.
func (c *cluster) addStub(ctx context.Context, r role) error {
	if _, seen := c.stubs[r.Name]; seen || r.Name == Owner || predefined(r.Name) {
		return nil
	}
	var realSuperuser bool
	err := c.admin.QueryRow(ctx, "select rolsuper from pg_roles where rolname = $1", r.Name).Scan(&realSuperuser)
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = c.admin.Exec(ctx, pgserver.CreateRole(r.Name, r.attributes()))
	} else if err == nil && !realSuperuser {
		err = c.checkNotTaken(r.Name)
	}
	if err != nil {
		return err
	}
	c.stubs[r.Name] = realSuperuser
	if realSuperuser {
		return nil
	}
	if err := c.join(ctx, Owner, r.Name); err != nil {
		return err
	}
	return c.shareWithSuperusers(ctx, r)
}

func (r role) attributes() string {
	attributes := "nologin"
	if r.Superuser || r.BypassRLS {
		attributes += " bypassrls"
	}
	if r.NoInherit && !r.Superuser {
		attributes += " noinherit"
	}
	return attributes
}

// shareWithSuperusers keeps the stubs of superusers in possession of every other
// stub's rights, so that their views and functions work on anyone's tables.
func (c *cluster) shareWithSuperusers(ctx context.Context, added role) error {
	members, groups := c.superusers, []string{added.Name}
	if added.Superuser {
		c.superusers = append(c.superusers, added.Name)
		members, groups = []string{added.Name}, slices.Clone(dataRoles)
		for name := range c.stubs {
			if !slices.Contains(c.superusers, name) {
				groups = append(groups, name)
			}
		}
	}
	for _, member := range members {
		for _, group := range groups {
			if err := c.join(ctx, member, group); err != nil {
				return err
			}
		}
	}
	return nil
}

// join makes one role a member of another, unless that would hand out power over the server.
func (c *cluster) join(ctx context.Context, member, group string) error {
	if c.stubs[member] || c.stubs[group] || group == Owner || predefined(group) && !slices.Contains(dataRoles, group) {
		return nil
	}
	err := c.exec(ctx, "grant %s to %s", quote(group), quote(member))
	code := serverError(err).Code
	if code == invalidGrant || code == undefinedObject && predefined(group) {
		return nil // a circle through a superuser's stub, or a server older than the data roles
	}
	return err
}

// safeOwner returns who takes a source role's place as an owner: its stub, or
// Owner if the name belongs to a superuser here.
func (c *cluster) safeOwner(ctx context.Context, name string) (string, error) {
	if err := c.addStub(ctx, guessRole(name)); err != nil || !c.stubs[name] {
		return name, err
	}
	return Owner, nil
}
